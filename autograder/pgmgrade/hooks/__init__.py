"""What a course's nbgrader_config.py turns on, so that nbgrader's own commands and formgrader
release, grade, give feedback and export as `pgmgrade` does.

Classes are named, not imported, so that loading the configuration is quick and cannot fail.
"""

import glob
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from traitlets.config import Config

STEPS = "pgmgrade.hooks.steps"


def configure(config: Config, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    if set(str(root)) & set("?%[*"):
        _read_literally(config, root)
    config.GenerateAssignment.exporter_class = f"{STEPS}.CourseExporter"
    config.GenerateAssignment.preprocessors = [f"{STEPS}.ReleaseChapter"]
    config.Autograde.exporter_class = f"{STEPS}.CourseExporter"
    config.Autograde.sanitize_preprocessors = [f"{STEPS}.GradeSubmission"]
    config.Autograde.autograde_preprocessors = []
    config.GenerateFeedback.exporter_class = f"{STEPS}.FeedbackExporter"
    config.GenerateFeedback.preprocessors = []
    config.GenerateFeedback.force = True  # or a page would outlast a change of marks
    config.ExchangeFactory.collect = "pgmgrade.hooks.access.Collect"
    config.ExchangeFactory.release_feedback = "pgmgrade.hooks.access.ReleaseFeedback"
    config.ExportApp.plugin_class = "pgmgrade.hooks.export.SafeCsvExport"


def _read_literally(config: Config, root: Path) -> None:
    """nbgrader puts the course's path, unescaped, in the gradebook's address and in patterns."""
    from pgmgrade.course.gradebook import database_url

    def literal_glob(pattern: str) -> list[str]:
        return glob.glob(pattern.replace(str(root), glob.escape(str(root)), 1))

    config.CourseDirectory.db_url = database_url(root / "gradebook.db")
    for module in ("apps.api", "converters.base", "utils"):
        vars(import_module(f"nbgrader.{module}"))["glob"] = SimpleNamespace(glob=literal_glob)
