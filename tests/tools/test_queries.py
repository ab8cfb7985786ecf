"""The queries and events that GDB's server and the workbench use."""

import json

import pytest

from client import Client

TEXT, DATA = 0x400000, 0x10010000
PROGRAM = """.data
total: .word 0
.text
start:  li a7, 5
        ecall
        jal double
        sw a0, total, t0
        li a7, 5
        ecall
        li a7, 93
        ecall
double: add a0, a0, a0
        ret
"""


@pytest.fixture(scope="module", params=["native", "hifive1"])
def client(request):
    with Client(request.param) as connected:
        yield connected


def test_errors_are_events(client):
    assert client.load('nop\n  adi a0, a0, "\\\x01') == 122
    error = client.events[0]
    assert (error["file"], error["line"], error["column"], error["width"]) == ("main.s", 2, 3, 3)
    assert "addi" in error["help"]
    assert client.command("query nonesuch") == 125 and client.data == b""


def test_the_program(client):
    assert client.load(PROGRAM) == 0
    program = client.query("program")
    assert (program["machine"], program["entry"], program["files"]) == ("rars", TEXT, ["main.s"])
    assert {"name": "total", "value": DATA, "kind": "data", "global": False} in client.query(
        "symbols")
    assert client.query(f"listing {TEXT + 4} 1") == [[TEXT + 4, 0x73, 4, "ecall", 0, 5]]
    assert [row[5] for row in client.query("listing")] == [4, 5, 6, 7, 7, 8, 9, 10, 11, 12, 13]
    fields = client.query("encoding 0x00a50533")["fields"]
    assert {"name": "rd", "meaning": "a0", "high": 11, "low": 7, "value": 10} in fields
    assert client.query("board")["machines"][0]["name"] == "rars"


def test_a_debugging_session(client):
    client.load(PROGRAM)
    client.input = b"21\n5\n"
    assert client.query(f"break {TEXT + 36}")["line"] == 12
    watch = client.query(f"watch {DATA} 4")["number"]
    assert client.query("move continue")["reason"] == "breakpoint"
    assert [frame["line"] for frame in client.query("calls")["frames"]] == [12, 6]
    assert client.query("move step")["line"] == 13
    assert client.query("changes") == [{"register": 10, "before": f"{21:016x}",
                                        "after": f"{42:016x}"}]
    client.query("set a0 7")
    client.query("set ft1 0x4000000000000000")
    registers = client.query("registers")
    assert registers["x"][10] == 7 and registers["f"][1] == "4" + 15 * "0"
    assert client.query("move continue")["point"] == watch
    client.query(f"write {DATA + 1} ab")
    assert client.command(f"peek {DATA} 4") == 0 and client.data == b"\x07\xab\0\0"
    assert client.command(f"delete {watch}") == 0 and len(client.query("points")) == 1
    assert client.query("move continue")["exit_code"] == 5  # input read ahead is kept
    assert client.query("move reverse")["line"] == 12
    assert client.query("move reverse")["reason"] == "history_start"


def test_a_fault_and_a_finding(client):
    client.load("nop\nlw a0, 8(zero)")
    stop = client.query("move continue")
    assert (stop["reason"], stop["cause"], stop["fault_value"], stop["line"]) == ("fault", 5, 8, 2)
    client.load("jal f\nli a7, 10\necall\nf: li s0, 1\nret")
    client.command("check on")
    assert client.query("move continue")["reason"] == "check"
    client.command("check off")
    after = client.events[[event["event"] for event in client.events].index("finding") + 1]
    assert "s0" in after["message"]


def test_the_pipeline(client):
    client.load("lw a0, 0(sp)\naddi a0, a0, 1\nnop")
    client.command("timing five-stage")
    client.query("move stepi 2")
    rows = client.query("pipeline")["rows"]
    client.command("timing off")
    assert (rows[1]["wait"], rows[1]["cause"], rows[1]["culprit"]) == (1, "load-use", TEXT)


def test_requests_aside_while_the_guest_runs_or_sleeps(client):
    for source in ("loop: addi t0, t0, 1\nj loop", "li a0, 100000000\nli a7, 32\necall"):
        client.load(source)
        client.start("query move continue")
        assert client.aside("switch 3 on")[0] == 0 and client.aside("new")[0] == 125
        assert json.loads(client.aside("query devices")[1])["switches"] == 8
        client.data = b""
        client.send("S")
        assert client.finish() == 0 and json.loads(client.data)["reason"] == "interrupted"


def test_the_words_for_completion():
    with Client() as native:
        words = native.query("words")
    assert "addi" in words["mnemonics"] and "mstatus" in words["csrs"]
    assert any(word.endswith("asciz") for word in words["directives"])
