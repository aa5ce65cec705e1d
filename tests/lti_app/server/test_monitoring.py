import json
import logging
from dataclasses import replace
from io import BytesIO

from prometheus_client.parser import text_string_to_metric_families

from lti_app.core.files import open_files
from lti_app.core.logs import JsonFormatter
from lti_app.core.settings import Settings
from lti_app.server.app import create_app
from tests.people import sign_in


def log_lines(caplog):
    return [json.loads(JsonFormatter().format(record)) for record in caplog.records]


def test_the_log_has_a_requests_id_and_nothing_personal(instructor, caplog):
    caplog.set_level(logging.INFO, "lti_app")
    table = BytesIO(b"Name,Group\nStudent Xq7,A\n")
    response = instructor.post("groups.csv?token=zzyzx", data={"table": (table, "groups.csv")})

    (line,) = log_lines(caplog)
    assert line["request_id"] == response.headers["X-Request-Id"]
    assert line["request_id"] in response.text
    assert (line["route"], line["status"]) == ("/l/<launch>/groups.csv", 400)
    assert line["raised_at"].startswith("lti_app.course.group_sheets:")
    assert not any(secret in str(line) for secret in ("Xq7", "zzyzx", instructor.launch_id))


def test_a_fault_of_ours_shows_a_page_and_logs_where_it_was(app, caplog):
    @app.get("/broken")
    def broken():
        raise KeyError("Student Xq7")

    response = app.test_client().get("/broken")
    assert response.status_code == 500
    assert response.headers["X-Request-Id"] in response.text
    line = log_lines(caplog)[0]
    assert line["error"] == "KeyError"
    assert "test_monitoring" in line["stack"][-1]
    assert "Xq7" not in str(line) + response.text


def test_metrics_need_the_token_and_count_failed_launches(site):
    assert create_app(site).test_client().get("/metrics").status_code == 403
    client = create_app(
        replace(site, settings=replace(site.settings, metrics_token="t"))
    ).test_client()
    assert client.get("/metrics", headers={"Authorization": "Bearer x"}).status_code == 403
    for _ in range(2):
        client.post("/lti/launch", data={"state": "made up"})

    text = client.get("/metrics", headers={"Authorization": "Bearer t"}).text
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["foreread_launches_total", "cookie"] == 2
    assert values["foreread_analyses", "done"] == 1
    assert values["foreread_grades", "waiting"] == 0


def test_readiness_fails_when_files_cannot_be_written(site, tmp_path):
    assert create_app(site).test_client().get("/readyz").status_code == 200
    (tmp_path / "files").write_text("a file where the folder should be")
    client = create_app(replace(site, files=open_files(Settings(home=tmp_path)))).test_client()
    assert client.get("/readyz").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_one_browser_is_slowed_and_its_neighbours_are_not(site):
    app = create_app(replace(site, settings=replace(site.settings, reads_a_minute=3)))
    student = sign_in(app, "Student 1", "student")
    responses = [student.get("your-data") for _ in range(8)]  # the minute may turn once
    refusal = next(response for response in responses if response.status_code == 429)
    assert "Wait a minute" in refusal.text
    assert 0 < int(refusal.headers["Retry-After"]) <= 60
    hall = [sign_in(app, f"Student {number}", "student") for number in range(2, 10)]
    assert {neighbour.get("your-data").status_code for neighbour in hall} == {200}


def test_an_oversized_request_is_refused_with_the_limit(site, guide):
    app = create_app(replace(site, settings=replace(site.settings, max_upload_mb=2)))
    instructor = sign_in(app, "Demo instructor", "instructor")
    response = instructor.post("books", data={"book": (BytesIO(bytes(3_000_000)), "big.epub")})
    assert (response.status_code, "2 MB" in response.text) == (413, True)
    assert instructor.post("groups", data={"group": "x" * 2_000_000}).status_code == 413
