import pytest

from cord_pipeline import score
from cord_pipeline.formats.answers.joining import join
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction

CLEAN = 'id,seller,total\n007,"Tea, Ltd",4500.50\n008,NA,\n'
DOCUMENTS = [
    Document("007", {"seller": ["Tea, Ltd"], "total": ["4500.50"]}),
    Document("008", {"seller": ["NA"]}),
]


@pytest.fixture
def table(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8", newline="")
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("NA,", "NA,NaN"),
        CLEAN.replace("NA,", "NA,<NA>"),
        'index,id,seller,total\n0,007,"Tea, Ltd",4500.50\n1,008,NA,\n',
        ',Unnamed: 0.1,Unnamed: 0,id,seller,total\n0,0,0,007,"Tea, Ltd",4500.50\n1,1,1,008,NA,\n',
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\nid;seller;total\n007;Tea, Ltd;4500.50\n008;NA\n",
        "id\tseller\ttotal\n007\tTea, Ltd\t4500.50\n008\tNA\t\n",
        "Labels; March\n,,\n" + CLEAN.replace("\n", ",\n\n"),
        '"March" labels\n' + CLEAN,
        CLEAN.replace("id,seller,total", " ID , SELLER , TOTAL "),
        CLEAN.replace("007", '="007"'),
        CLEAN.replace("4500.50", "4.50050E+03"),
        CLEAN.replace("007", ",,EUR\n007"),
        CLEAN + "Total,,4500.50\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("008", "id,seller,total\n008"),
        ',id,seller,total\n0,007,"Tea, Ltd",4500.50\n1,008,NA,\n',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(table, text):
    assert read_labels(table(text)) == DOCUMENTS


def test_columns_nest_and_the_reserved_ones_describe_the_document(table):
    header = "File Name,Note,split,slices.issuer,menu[1].nm,menu[0].nm,total.cash,Inv. no.,tags"
    assert read_labels(table(f"{header}\na.png,torn,test,Acme,Pie,Tea,9,7,paid\n")) == [
        Document(
            "a",
            {
                "menu": [{"nm": ["Tea"]}, {"nm": ["Pie"]}],
                "total": [{"cash": ["9"]}],
                "Inv. no.": ["7"],
                "tags": ["paid"],
            },
            slices={"issuer": "Acme"},
            note="torn",
            split="test",
            file_name="a.png",
        )
    ]


def test_a_cell_may_hold_a_tree(table):
    path = table("""id,labels,prediction,model\n1,{'a': 1},"<s_a>2</s_a>",mine\n""")
    assert read_labels(path) == [Document("1", {"a": ["1"]})]
    assert read_predictions(path) == [Prediction("1", tree={"a": ["2"]})]
    path = table('id,menu,nm\n1,"[{""nm"": ""Tea""}]",[LG] Tea\n')
    assert read_labels(path)[0].labels == {"menu": [{"nm": ["Tea"]}], "nm": ["[LG] Tea"]}


def test_a_table_of_answers_has_times_and_errors(table):
    assert read_predictions(table("id;total;sec;err\n1;9;1,5;\n2;9;n/a;timeout\n")) == [
        Prediction("1", tree={"total": ["9"]}, sec=1.5),
        Prediction("2", err="timeout"),
    ]


def test_headers_in_another_case_meet_the_other_sides_keys(table):
    path, tree = table("Id,Invoice No,Total.Cash\n1,7,9\n"), {"invoice_no": 7, "total": {"cash": 9}}
    documents = read_labels({1: tree})
    assert join(documents, read_predictions(path), "a")[0].tree == documents[0].labels
    documents = read_labels(path)
    answers = read_predictions([{"id": 1, "prediction": tree, "confidences": {"total.cash": 1}}])
    [answer] = join(documents, answers, "a")
    assert (answer.tree, answer.confidences) == (documents[0].labels, {"Total[0].Cash": (1,)})


def test_between_json_keys_case_counts():
    [answer] = join(read_labels([{"total": 9}]), read_predictions([{"Total": 9}]), "a")
    assert answer.tree == {"Total": ["9"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("number,total\n1,9\n", "no header row.*first row has: number, total"),
        ("id,total\n1,4,500\n", "line 2: column 3 holds '500' but has no header"),
        ('id,total\n1,"9\n2,8\n', "line 2: a quote is out of place"),
        ("id,code\n1,8.80123E+12\n", "line 2: .* last digits a spreadsheet has dropped"),
        ("id,seller\n,Acme\n2,Tea\n", "line 2: the document has no id"),
        ("id,total,total\n1,9,8\n", "line 1: the column 'total' is repeated"),
        ('id,total\n1,"a\nb"\n,9\n', "line 4: the document has no id"),
        ('id,lables\n1,"{""a"": 1}"\n', "Did you mean 'labels'"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_line_and_the_cause(table, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read_labels(table(text))


def test_a_column_called_index_after_the_ids_is_a_field(table):
    assert read_labels(table("id,index\n1,7\n")) == [Document("1", {"index": ["7"]})]


@pytest.mark.parametrize(
    "text",
    [
        "id\tseller\ttotal\r\n007\tTea, Ltd\t4500.50\r\n008\tNA\t\r\n",
        '{"007":\t{"seller": "Tea, Ltd", "total": 4500.50}, "008": {"seller": "NA"}}',
    ],
)
def test_a_txt_file_is_excels_unicode_text_or_else_json(tmp_path, text):
    (tmp_path / "labels.txt").write_text(text, encoding="utf-16", newline="")
    assert read_labels(tmp_path / "labels.txt") == DOCUMENTS


def test_a_column_of_remarks_is_a_note_unless_it_is_marked_as_a_field(table):
    assert read_labels(table("id,total,Remarks\n1,9,checked\n")) == [
        Document("1", {"total": ["9"]}, note="checked")
    ]
    assert read_labels(table("id,labels.remarks\n1,paid\n"))[0].labels == {"remarks": ["paid"]}


def test_any_other_column_that_no_answer_has_is_named(table):
    result = score(table("id,total,who\n1,9,Kim\n2,8,Kim\n"), {1: {"total": 9}, 2: {"total": 8}})
    assert "No answer has the labels' 'who'" in result.summary.warnings[0]


def test_dates_left_as_serial_numbers_are_refused_on_either_side(table):
    path, dates = table("id,due\n1,43256\n"), {1: {"due": "5 June 2018"}}
    with pytest.raises(InputError, match=r"labels .* hold dates as .* 43256, for 2018-06-05"):
        score(path, dates)
    with pytest.raises(InputError, match="answers hold dates as"):
        score(dates, path)


@pytest.mark.parametrize("ending", ["}}]", ",},},]"])
def test_json_with_an_exponent_or_a_last_comma_reads_as_the_clean_file(tmp_path, ending):
    text = '[{"id": 1, "labels": {"nm": "a,]", "total": 4.50050E+03' + ending
    (tmp_path / "labels.json").write_text(text)
    assert read_labels(tmp_path / "labels.json")[0].labels == {"nm": ["a,]"], "total": ["4500.50"]}
