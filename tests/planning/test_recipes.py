import csv
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from small_project import write, write_cells
from vopo.cli.main import main
from vopo.errors import InputError
from vopo.planning.check import check_project
from vopo.planning.recipes import RECIPES, SHEET_BUILDERS, fetch_cohort
from vopo.project.sheet import read_sheet


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = (self.server.folder / self.path.lstrip("/")).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.server.cuts else content)
        self.server.cuts -= bool(self.server.cuts)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("vopo.planning.recipes.time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.cuts = [], 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def start(project, name, server, checksums):
    main(["init", str(project), "--cohort", name])
    rows = [f"http://127.0.0.1:{server.server_port}/{file}\t{sha256}\t{file}" for file, sha256 in checksums.items()]
    write(project / "config/downloads.tsv", "\n".join(["url\tsha256\tfile", *rows]))
    return project


@pytest.fixture
def project(tmp_path, server):
    """The gbm_survival recipe, pointed at a mirror of simulated files."""
    server.folder = tmp_path / "mirror"
    table = "Patient.ID,PFS.Time,OS.Time,OS.Status,PFS.Status\n" + "".join(f"X{n},1,{n}0,1,1\n" for n in range(1, 7))
    files = [write_cells(server.folder / f"fcs/X{n}.fcs", n) for n in range(1, 7)]
    files.append(write(server.folder / "published_sheet.csv", table))
    checksums = {path.relative_to(server.folder): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    return start(tmp_path / "project", "gbm_survival", server, checksums)


def test_a_cohort_is_downloaded_once_and_an_edited_sheet_is_kept(project, server):
    with pytest.raises(InputError, match=r"(?s)not in .* yet.*vopo run"):
        check_project(project)
    fetch_cohort(project, "gbm_survival")
    assert check_project(project).designs["survival"].outcomes.labels == ["10", "20", "30", "40", "50", "60"]
    write(project / "config/samples.tsv", "edited")
    (project / "data/fcs/X2.fcs").unlink()
    fetch_cohort(project, "gbm_survival")
    assert server.requests[7:] == ["/fcs/X2.fcs"]
    assert (project / "config/samples.tsv").read_text() == "edited"


def test_a_cut_connection_is_retried(project, server):
    server.cuts = 2
    fetch_cohort(project, "gbm_survival")
    assert server.requests.count("/fcs/X1.fcs") == 3
    assert (project / "data/fcs/X1.fcs").read_bytes() == (server.folder / "fcs/X1.fcs").read_bytes()


def test_a_connection_that_stays_cut_leaves_no_partial_file(project, server):
    server.cuts = 99
    with pytest.raises(InputError, match=r"X1\.fcs could not be downloaded"):
        fetch_cohort(project, "gbm_survival")
    assert list((project / "data/fcs").iterdir()) == []


def test_a_wrong_checksum_is_refused_and_the_rest_is_kept(project, server):
    write_cells(server.folder / "fcs/X2.fcs", 9)
    with pytest.raises(InputError, match=r"X2\.fcs.*wrong checksum"):
        fetch_cohort(project, "gbm_survival")
    assert [path.name for path in (project / "data/fcs").iterdir()] == ["X1.fcs"]


def test_a_changed_file_is_neither_used_nor_overwritten(project):
    mine = write(project / "data/fcs/X3.fcs", "mine")
    with pytest.raises(InputError, match="checksum differs"):
        fetch_cohort(project, "gbm_survival")
    assert mine.read_text() == "mine"


def test_a_download_cannot_land_outside_data(project, server):
    listing = project / "config/downloads.tsv"
    listing.write_text(listing.read_text().replace("\tfcs/X4", "\t../X4"))
    with pytest.raises(InputError, match="row 5"):
        fetch_cohort(project, "gbm_survival")
    assert server.requests == []


@pytest.mark.parametrize("name", SHEET_BUILDERS)
def test_a_recipe_rebuilds_the_real_cohorts_sheet(tmp_path, server, shared_data, name):
    server.folder = shared_data / "cohorts" / name
    with (RECIPES / name / "downloads.tsv").open() as stream:
        start(tmp_path, name, server, {row["file"]: row["sha256"] for row in csv.DictReader(stream, delimiter="\t")})
    fetch_cohort(tmp_path, name)
    built, expected = check_project(tmp_path).sheet, read_sheet(server.folder / "samples.tsv")
    assert all(built.columns[column] == expected.columns[column] for column in set(built.columns) - {"file"})
