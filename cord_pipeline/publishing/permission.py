"""Whether a version's values may be published. `publish` and `site` both ask here."""

import shlex
from typing import Literal, NamedTuple

from cord_pipeline.formats.licences import is_open_licence
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import Version
from cord_pipeline.publishing.settings import SiteSettings


class Withheld(NamedTuple):
    """Why a version is published as figures only."""

    version: str
    reason: Literal["asked", "config", "not public"]
    licence: str | None

    def advice(self, command: Literal["publish", "site"]) -> str | None:
        """Say why, and how to change it. A publisher who asked for figures only is not told."""
        if self.reason == "asked":
            return None
        opening = f"{self.version} is published as figures only"
        if self.reason == "config":
            return f"{opening}, as the home's config has figures_only = true under [site]."
        cause = "no licence is recorded"
        if self.licence:
            cause = f"its licence ({self.licence}) is not known to be open"
        option = "--public" if command == "publish" else f"--public {shlex.quote(self.version)}"
        return (
            f"{opening}: {cause}. If anyone may see its labels and answers, add {option}, or "
            f'public = ["{self.version}"] under [site] in the home\'s config.'
        )


def withheld_values(
    version: Version, settings: SiteSettings, *, public: bool, figures_only: bool
) -> Withheld | None:
    """Return None where values may be published. `public` is the word of the publisher."""
    if public and figures_only:
        raise InputError("--public publishes values and --figures-only does not. Choose one.")
    licence = version.provenance.licence
    if figures_only:
        return Withheld(version.name, "asked", licence)
    if settings.figures_only:
        return Withheld(version.name, "config", licence)
    if public or version.name in settings.public or is_open_licence(licence):
        return None
    return Withheld(version.name, "not public", licence)
