from dataclasses import replace

import pytest

from cord_pipeline.model.config import RunConfig
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.kinds import command
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.systems.rigs import (
    KEY,
    answers_of,
    configure,
    is_gone,
    lines_of,
    python_command,
    shell_system,
    tasks_for,
    wait_until,
    write_script,
)

ECHO = """printf '{"total": "%s"}' "$(cat "$1")"\n"""


def test_what_a_program_prints_is_its_answer(tmp_path, capfd):
    system = shell_system(tmp_path / "홈 'x'", "echo chatter >&2\n" + ECHO, concurrency=2)
    answers = answers_of(system, tasks_for(tmp_path, "a", "영수증", "c"))
    assert answers["영수증"].tree == {"total": ["영수증"]}
    assert answers["a"].sec > 0
    assert capfd.readouterr() == ("", "")


def test_a_file_name_is_never_read_by_a_shell_or_as_a_placeholder(tmp_path):
    system = shell_system(tmp_path, """printf '{"name": "%s"}' "$(basename "$1")" """)
    name = "-a; touch made $(touch made) '{cap}'.png"
    task = replace(tasks_for(tmp_path, "a")[0], file_name=name)
    assert answers_of(system, [task])["a"].tree == {"name": [name]}
    assert not (tmp_path / "made").exists()


def test_placeholders_give_the_input_path_and_the_run_settings(tmp_path):
    arguments = ["./read", "--in={document}", "{input_path}/{cap}/{overlap}/{max_seq_len}/{other}"]
    system = shell_system(tmp_path, """printf '{"got": "%s"}' "$2" """, command=arguments)
    task = replace(tasks_for(tmp_path, "a")[0], input_path="xml", run=RunConfig(50, 5, 64))
    answer = answers_of(system, [task])["a"]
    assert (answer.input_path, answer.tree) == ("xml", {"got": ["xml/50/5/64/{other}"]})


def test_a_program_that_changes_its_file_leaves_the_frozen_one_alone(tmp_path):
    system = shell_system(tmp_path, 'echo spoilt > "$1"; ls "$(dirname "$1")" > seen; echo {}')
    [task] = tasks_for(tmp_path, "a")
    assert answers_of(system, [task])["a"].status == "empty"
    assert (task.file.read_text(), lines_of(tmp_path / "seen")) == ("a", ["a.txt"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("echo '{\"total\": 1}'; echo out of paper >&2; exit 3", "status 3: out of paper"),
        ("ulimit -c 0; kill -SEGV $$", "signal 11"),
        (r"printf '\377\376'", "not UTF-8"),
        ('echo "cannot read $1" >&2; exit 1', "cannot read bad.txt"),
        ("yes", "longer than"),
    ],
)
def test_a_fault_fails_its_document_only(tmp_path, monkeypatch, source, message):
    monkeypatch.setattr(command, "MAX_ANSWER_BYTES", 10_000)
    system = shell_system(tmp_path, f'if [ "$(cat "$1")" = bad ]; then {source}; exit; fi\n{ECHO}')
    answers = answers_of(system, tasks_for(tmp_path, "bad", "good"))
    assert message in answers["bad"].err
    assert (answers["bad"].tree, answers["good"].status) == (None, "answered")


def test_the_time_limit_stops_the_whole_family(tmp_path):
    source = """
        trap '' TERM INT
        sleep 600 & echo $! >> pids
        timeout 600 sleep 600 & echo $! >> pids  # it starts a group of its own
        echo $$ >> pids; wait
    """
    answer = answers_of(
        shell_system(tmp_path, source, timeout=2, stop_after=0), tasks_for(tmp_path, "a")
    )["a"]
    assert (answer.err, answer.sec) == ("Timed out after 2 s.", 2)
    pids = lines_of(tmp_path / "pids")
    assert len(pids) == 3
    wait_until(lambda: all(map(is_gone, pids)))


def test_a_background_child_neither_delays_the_answer_nor_survives_it(tmp_path):
    system = shell_system(tmp_path, "sleep 600 & echo $! > pid\n" + ECHO)
    assert answers_of(system, tasks_for(tmp_path, "a"))["a"].status == "answered"
    wait_until(lambda: is_gone(*lines_of(tmp_path / "pid")))


def test_exit_status_75_asks_for_another_attempt(tmp_path):
    system = shell_system(tmp_path, "[ -e tried ] || { touch tried; exit 75; }\n" + ECHO)
    assert answers_of(system, tasks_for(tmp_path, "a"))["a"].status == "answered"


def test_a_key_that_a_program_prints_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_API_KEY", KEY)
    system = shell_system(tmp_path, 'echo "bad key $VENDOR_API_KEY" >&2; exit 1', stop_after=0)
    assert answers_of(system, tasks_for(tmp_path, "a"))["a"].err.endswith("bad key [redacted]")


def test_no_part_of_a_key_is_left_where_long_output_is_cut(tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_API_KEY", KEY)
    system = shell_system(
        tmp_path, """printf '%s%16370s' "$VENDOR_API_KEY" end >&2; exit 1""", stop_after=0
    )
    assert answers_of(system, tasks_for(tmp_path, "a"))["a"].err.endswith("status 1: end")


@pytest.mark.parametrize("place", ["home", "work"])
@pytest.mark.parametrize("arguments", [["tool.py"], ["-m", "tool"]])
def test_a_script_is_found_beside_the_config_or_in_the_working_directory(
    tmp_path, monkeypatch, place, arguments
):
    write_script(tmp_path / place / "tool.py", "print(open('answer.json').read())")
    (tmp_path / place / "answer.json").write_text('{"total": "7"}')
    system = configure(tmp_path / "home", kind="command", command=python_command(*arguments))
    (tmp_path / "work").mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / "work")
    assert answers_of(system, tasks_for(tmp_path, "a"))["a"].tree == {"total": ["7"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["./absent", "{document}"], "absent was not found"),
        (python_command("absent.py"), "absent.py was not found"),
        (python_command("-u", "absent.py"), "absent.py was not found"),
        (["./config.toml", "{document}"], "chmod"),
        (["./no-first-line", "{document}"], "#! line"),
    ],
)
def test_a_program_that_cannot_start_stops_the_run(tmp_path, arguments, message):
    write_script(tmp_path / "no-first-line", "echo {}")
    system, answers = configure(tmp_path, kind="command", command=arguments), []
    with pytest.raises(SystemUnavailable, match=message):
        run_system(system, tasks_for(tmp_path, "a", "b"), answers.append)
    assert answers == []
