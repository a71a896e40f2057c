"""Everyday notebook code gives the same result here as in a real kernel, or goes to a person."""

import http.server
import threading

import pytest
from classroom import make_course
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session

FILES = {"mine.py": b"N = 7", "table.csv": b"a,b\n1,2\n3,4\n", "tomlkit.py": b"MINE = 1"}
SQUARE = "def square(x):\n    return x * x\n"

# Cells, split at `---`, that leave their answer in `result`. These have to work.
WORKS = {
    "thread": "import threading\nresult = []\n"
    "worker = threading.Thread(target=result.append, args=[1])\nworker.start(); worker.join()",
    "many_threads": "from concurrent.futures import ThreadPoolExecutor\nimport time\n"
    "result = len(list(ThreadPoolExecutor(64).map(time.sleep, [0.05] * 64)))",
    "thread_pool": "from multiprocessing.pool import ThreadPool\n"
    "with ThreadPool(3) as pool:\n    result = pool.map(abs, [-1, 2])",
    "pool": f"{SQUARE}import multiprocessing\npool = multiprocessing.get_context('fork').Pool(2)\n"
    "result = pool.map(square, range(5))\npool.close(); pool.join()",
    "process_pool_executor": f"{SQUARE}import concurrent.futures, multiprocessing\n"
    "fork = multiprocessing.get_context('fork')\n"
    "with concurrent.futures.ProcessPoolExecutor(mp_context=fork) as pool:\n"
    "    result = list(pool.map(square, range(5)))",
    "shared_value": "import multiprocessing\nfork = multiprocessing.get_context('fork')\n"
    "shared = fork.Value('i', 0)\n"
    "child = fork.Process(target=setattr, args=(shared, 'value', 5))\n"
    "child.start(); child.join()\nresult = shared.value",
    "joblib": "from joblib import Parallel, delayed\n"
    "result = Parallel(n_jobs=2)(delayed(abs)(n) for n in [-1, -2])",
    "task": "import asyncio\nasync def later():\n    await asyncio.sleep(0.01)\n    return 3\n"
    "task = asyncio.create_task(later())\n---\nresult = await task",
    "gather": "import asyncio\nresult = await asyncio.gather(asyncio.to_thread(abs, -2))",
    "running_loop": "import asyncio\nresult = asyncio.get_running_loop().is_running()",
    "user": "import getpass, pathlib\n"
    "result = bool(getpass.getuser()), pathlib.Path.home().is_dir()",
    "mkdir": "!mkdir -p out/deep\nimport os\nresult = os.path.isdir('out/deep')",
    "shell_variables": "name = 'made.txt'\n!echo {1 + 1} > $name\nresult = open(name).read()",
    "shell_in_function": "def make(name):\n    !touch {name}\nmake('t')\nresult = open('t').read()",
    "shell_output": "result = !wc -l < table.csv\nresult = int(result[0])",
    "bash": "%%bash\necho 5 > five\n---\nresult = open('five').read()",
    "subprocess": "import subprocess, sys\n"
    "result = subprocess.check_output([sys.executable, '-c', 'print(2)'], text=True)",
    "reserved_memory": "import numpy as np\nbig = np.zeros((20000, 20000))\nresult = big[5, 5]",
    "writefile": "%%writefile written.py\nM = 2\n---\nfrom written import M as result",
    "own_module": "import importlib, mine\nresult = importlib.reload(mine).N",
    "own_module_named_like_a_package": "from tomlkit import MINE as result",
    "run": "%run mine.py\nresult = N",
    "cd": "!mkdir -p sub && echo 'K = 4' > sub/inner.py\n%cd -q sub\n"
    "from inner import K as result\n%cd -q ..",
    "time": "%%time\nresult = 5",
    "timeit": "timing = %timeit -o -q -n1 -r1 1 + 1\nresult = timing.loops",
    "prun": "%%prun -q\nresult = 5",
    "capture": "%%capture shown\nprint('a')\n---\nresult = shown.stdout",
    "env": "%env COLOUR=red\nimport os\nresult = os.environ['COLOUR']",
    "settings": "%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\n"
    "%load_ext autoreload\n%autoreload 0\n%precision %r\nresult = 1",
    "help": "len?\n---\nresult = 1",
    "pasted_prompts": ">>> a = 2\n>>> result = a + 1",
    "indented": "    a = 2\n    result = a + 2",
    "earlier_outputs": "6 * 7\n---\n'second'\n---\nresult = __, _, Out[max(Out)]",
    "semicolon": "'shown'\n---\n'quiet';  # not shown\n---\nresult = _",
    "main": "result = __name__, '__file__' in globals()",
    "pickle": "import pickle\nclass Point:\n    x = 1\n"
    "result = pickle.loads(pickle.dumps(Point())).x",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass Pair:\n    a: 'int' = 1\n"
    "result = repr(Pair())",
    "source": f"{SQUARE}\n---\nimport inspect\nresult = inspect.getsource(square).strip()",
    "context_lasts": "import decimal, numpy as np\ndecimal.getcontext().prec = 3\n"
    "np.set_printoptions(precision=2)\n---\n"
    "result = str(decimal.Decimal(1) / 3), str(np.array([1 / 3]))\n"
    "np.set_printoptions(precision=8)",
    "stop_iteration": "next(iter([]))\n---\nresult = 'goes on'",
    "try_and_with": "from contextlib import suppress\ndef first():\n    for n in range(3):\n"
    "        try:\n            with suppress(KeyError):\n                yield {1: 'a'}[n]\n"
    "                continue\n        finally:\n            yield n\nresult = list(first())",
    "recursion": "def depth(n):\n    return n and 1 + depth(n - 1)\nresult = depth(900)",
    "deeper_recursion": "import sys\nsys.setrecursionlimit(20000)\n"
    "def depth(n):\n    return n and 1 + depth(n - 1)\nresult = depth(9000)",
    "redirect": "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as text:\n"
    "    print('é', flush=True)\nresult = text.getvalue()",
    "doctest": 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\nimport doctest\n'
    "doctest.run_docstring_examples(one, globals())\nresult = one()",
    "logging": "import logging\nlogging.basicConfig(filename='log', force=True)\n"
    "logging.error('x')\nresult = open('log').read()",
    "files": "import shutil, tempfile, zipfile\nfolder = tempfile.mkdtemp()\n"
    "shutil.copy2('table.csv', folder)\n"
    "result = zipfile.ZipFile(shutil.make_archive('z', 'zip', folder)).namelist()\n"
    "shutil.rmtree(folder)",
    "numpy_files": "import numpy as np\nnp.save('a', np.loadtxt('table.csv', delimiter=',', "
    "skiprows=1))\nresult = np.load('a.npy', mmap_mode='r').sum()",
    "sqlite": "import sqlite3\nwith sqlite3.connect('d.db') as database:\n"
    "    database.execute('create table t as select 4')\n"
    "result = database.execute('select * from t').fetchall()",
    "pandas": "import pandas as pd\nresult = int(pd.read_csv('table.csv').b.sum())",
    "figure": "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()\naxes.plot([1, 2])\n"
    "figure.savefig('f.pdf')\n---\nresult = len(axes.lines), plt.get_fignums()",
    "widgets": "from ipywidgets import interact\nresult = []\ninteract(result.append, object=3);",
    "time_zone": "import datetime, zoneinfo\n"
    "result = str(datetime.datetime(2027, 1, 1, tzinfo=zoneinfo.ZoneInfo('Europe/Paris')))",
    "alarm": "import signal, time\nresult = []\n"
    "signal.signal(signal.SIGALRM, lambda *_: result.append(1))\n"
    "signal.setitimer(signal.ITIMER_REAL, 0.01); time.sleep(0.2)",
    "machine": "import os, platform, uuid\n"
    "result = platform.system(), os.cpu_count() > 0, len(uuid.uuid4().hex)",
}
# These may fail here, but then the sandbox has to know. `{outside}` and `{url}` are the test's own.
MAY_GO_TO_A_PERSON = {
    "pool_that_is_terminated": f"{SQUARE}import multiprocessing\n"
    "with multiprocessing.get_context('fork').Pool(2) as pool:\n    result = pool.map(square, [3])",
    "manager": "import multiprocessing\nwith multiprocessing.get_context('fork').Manager() as m:\n"
    "    result = list(m.list([1]))",
    "url": "from urllib.request import ProxyHandler, build_opener\n"
    "result = build_opener(ProxyHandler({{}})).open('{url}').status",
    "url_caught": "import http.client\ntry:\n    link = http.client.HTTPConnection('{address}')\n"
    "    link.connect()\n    result = 1\nexcept Exception:\n    result = 0",
    "file_elsewhere": "result = open('{outside}').read()",
    "file_in_a_thread": "from concurrent.futures import ThreadPoolExecutor\n"
    "result = ThreadPoolExecutor().submit(open, '{outside}').exception() is None",
    "file_through_a_program": "!cp {outside} copied\nimport os\nresult = os.path.exists('copied')",
    "listing_elsewhere": "import glob\nresult = len(glob.glob('{outside}*'))",
    "database_elsewhere": "import sqlite3\nsqlite3.connect('{outside}.db').close()\nresult = 1",
    "error_renamed": "import os\ntry:\n    os.nice(0)\nexcept OSError:\n    raise ValueError\n"
    "result = 1",
    "error_suppressed": "import contextlib, os\nresult = 0\nwith contextlib.suppress(Exception):\n"
    "    os.sched_setaffinity(0, os.sched_getaffinity(0))\n    result = 1",
    "environment": "import os\nresult = bool(os.environ['PYTEST_CURRENT_TEST'])",
    "kernel": "result = bool(get_ipython().kernel)",
    "kernel_magic": "%%capture\n%autosave 0\nresult = 1",
    "spawned_pool": "import multiprocessing\n"
    "with multiprocessing.get_context('spawn').Pool(1) as pool:\n    result = pool.map(abs, [-3])",
}
SHOW = "print(repr(globals().pop('result', 'nothing')))"


class Welcome(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


@pytest.fixture(scope="module")
def idioms(tmp_path_factory):
    outside = tmp_path_factory.mktemp("elsewhere") / "data.txt"
    outside.write_text("data")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Welcome) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        places = {"outside": outside, "address": address, "url": f"http://{address}/"}
        others = {name: code.format(**places) for name, code in MAY_GO_TO_A_PERSON.items()}
        yield {name: code.split("\n---\n") for name, code in (WORKS | others).items()}
        server.shutdown()


@pytest.fixture(scope="module")
def in_jupyter(idioms, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    cells = {name: [*map(new_code_cell, [*code, SHOW])] for name, code in idioms.items()}
    notebook = new_notebook(cells=[cell for each in cells.values() for cell in each])
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    # A kernel may send one line in several pieces.
    return {name: "".join(piece.text for piece in each[-1].outputs) for name, each in cells.items()}


@pytest.fixture(scope="module")
def run_here(idioms, tmp_path_factory):
    def run(name):
        with Session(launcher, FILES, total_seconds=100) as session:
            cells = [session.run_cell(code, 30) for code in [*idioms[name], SHOW]]
        return cells[-1].outputs[-1].text, cells

    with Launcher(make_course(tmp_path_factory.mktemp("course"))) as launcher:
        yield run


@pytest.mark.parametrize("name", WORKS)
def test_everyday_code_gives_the_same_result(in_jupyter, run_here, name):
    result, cells = run_here(name)
    assert in_jupyter[name] != "'nothing'\n"
    assert result == in_jupyter[name], [cell.outputs for cell in cells]


@pytest.mark.parametrize("name", MAY_GO_TO_A_PERSON)
def test_another_result_never_goes_unnoticed(in_jupyter, run_here, name):
    result, cells = run_here(name)
    assert in_jupyter[name] != "'nothing'\n"
    assert result == in_jupyter[name] or any(cell.incidents for cell in cells)


@pytest.mark.parametrize("name", ["figure", "pandas", "numpy_files", "mkdir", "task", "widgets"])
def test_code_that_meets_no_restriction_has_no_incident(run_here, name):
    assert [cell.incidents for cell in run_here(name)[1] if cell.incidents] == []
