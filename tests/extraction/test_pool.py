import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from crawling import wait_for

from bookcrawler.extraction import ExtractionError, extract_html, extract_pdf, pool, worker

FONTS = "".join(f"<p><font color=#{number:06x}>line</p>" for number in range(9000))


def title_of(html):
    return pool.submit(extract_html, html, "").result().title


def test_a_function_runs_in_another_process_and_its_errors_come_back():
    assert pool.submit(os.getpid).result() != os.getpid()
    assert title_of("<title>Whales</title>") == "Whales"
    with pytest.raises(ExtractionError, match="corrupt"):
        pool.submit(extract_pdf, b"%PDF-1.4", "").result()
    with pytest.raises(ValueError, match="invalid literal"):
        pool.submit(int, "x").result()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ((signal.raise_signal, signal.SIGKILL), "crashes the parser"),
        ((sum, range(10**15)), "more than 1 seconds"),
        ((extract_html, FONTS, ""), "more than 2.. MiB"),
    ],
)
def test_a_crash_or_an_overrun_costs_only_that_call(monkeypatch, call, reason):
    monkeypatch.setattr(worker, "SECONDS", 1)
    monkeypatch.setattr(worker, "MEMORY", 200 * worker.MIB)
    costly, sound = pool.submit(*call), pool.submit(len, "krill")
    with pytest.raises(ExtractionError, match=reason):
        costly.result()
    assert sound.result() == 5
    assert title_of("<title>After</title>") == "After"


def test_a_worker_that_was_killed_while_idle_fails_no_file():
    os.kill(pool.submit(os.getpid).result(), signal.SIGKILL)
    assert [title_of(f"<title>{number}</title>") for number in range(4)] == list("0123")


def test_starmap_keeps_the_order_and_reads_only_a_little_ahead():
    words = iter(["1", "two", *map(str, range(3, 100_000))])
    futures = pool.starmap(int, zip(words))
    assert next(futures).result() == 1
    assert isinstance(next(futures).exception(), ValueError)
    assert [next(futures).result() for _ in range(200)] == list(range(3, 203))
    futures.close()
    assert int(next(words)) < 210 + 16 * pool.CORES


def test_threads_share_the_workers():
    with ThreadPoolExecutor(8) as threads:
        titles = list(threads.map(title_of, (f"<title>{number}</title>" for number in range(80))))
    assert titles == list(map(str, range(80)))


SCRIPT = """
import os, sys, time
from bookcrawler.extraction import pool
pool.IDLE_SECONDS = {idle}
print(pool.submit(os.getpid).result(), flush=True)
{then}
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("idle", "then"),
    [
        (600, "pool.submit(time.sleep, 600); time.sleep(0.2)"),
        (600, "pool.submit(time.sleep, 600); time.sleep(0.2); os.kill(os.getpid(), 9)"),
        (0.1, "input(); assert pool.submit(len, 'ab').result() == 2"),
        (600, "if not os.fork(): assert pool.submit(os.getppid).result(60) == os.getpid()"),
    ],
    ids=["exit", "killed", "idle", "fork"],
)
def test_a_script_without_a_main_guard_leaves_no_worker(tmp_path, idle, then):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT.format(idle=idle, then=then))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], text=True, **pipes) as process:
        pid = int(process.stdout.readline())
        wait_for(lambda: is_gone(pid))
        assert process.communicate("\n", timeout=60) == ("", "")
