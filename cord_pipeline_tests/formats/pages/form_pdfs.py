"""PDFs with a filled-in form, and with a value hidden wherever the format has room for one."""

import pikepdf
from pikepdf import Array, Dictionary, Name

from cord_pipeline_tests.formats.pages.text_pdfs import show, write_text_pdf


def write_form(path, value, *, drawn=True, flags=4, page_keys=""):
    """`Name:` and one field. Unless it is `drawn`, the viewer has to typeset its value."""
    write_text_pdf(path, show("Name:", 24, 100), page_keys=page_keys)
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        page = pdf.pages[0].obj
        field = Dictionary(
            Type=Name.Annot, Subtype=Name.Widget, FT=Name.Tx, T="name", V=value, F=flags
        )
        field.Rect, field.DA = [72, 96, 216, 112], "/F 12 Tf 0 g"
        if drawn:
            look = pdf.make_stream(
                show(value, 2, 4).encode(), Subtype=Name.Form, BBox=[0, 0, 144, 16]
            )
            look.Resources = page.Resources
            field.AP = Dictionary(N=look)
        page.Annots = [pdf.make_indirect(field)]
        pdf.Root.AcroForm = Dictionary(
            Fields=[page.Annots[0]], DR=page.Resources, NeedAppearances=not drawn
        )
        pdf.save(path)
    return path


def hide_everywhere(path, secret):
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:

        def data(**keys):
            return pdf.make_stream(f"<total>{secret}</total>".encode(), **keys)

        def file():
            return Dictionary(Type=Name.Filespec, F=f"{secret}.xml", EF=Dictionary(F=data()))

        page, place = pdf.pages[0].obj, [10, 10, 30, 30]
        icon = pdf.make_stream(b"0 0 9 9 re f", Subtype=Name.Form, BBox=[0, 0, 9, 9])
        pdf.Root.Names = Dictionary(EmbeddedFiles=Dictionary(Names=[secret, file()]))
        pdf.Root.AF, page.AF, page.Contents.AF = (Array([file()]) for _ in range(3))
        pdf.Root.Metadata, page.Metadata = data(), data()
        pdf.Root.Outlines = Dictionary(First=Dictionary(Title=secret))
        pdf.Root.AcroForm.XFA = ["datasets", data()]
        page.PieceInfo = Dictionary(App=Dictionary(Private=secret))
        page.Resources.Properties = Dictionary(MF1=[pdf.make_indirect(file())])
        pdf.docinfo["/Title"] = secret
        for keys in (
            {"Subtype": Name.FileAttachment, "FS": file()},
            {"Subtype": Name.FileAttachment, "FS": file(), "AP": Dictionary(N=icon)},
            {"Subtype": Name.Text},
        ):
            page.Annots.append(pdf.make_indirect(Dictionary(Rect=place, Contents=secret, **keys)))
        packed = pikepdf.ObjectStreamMode.generate
        pdf.save(path, object_stream_mode=packed, fix_metadata_version=False)
    return path
