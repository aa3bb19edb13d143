"""`indexer serve`"""

import argparse
import os
import socket
import sys

from indexer.cli import common
from indexer.display import printable
from indexer.errors import OptionError, require_extra

TOKEN_VARIABLE = "INDEXER_TOKEN"
MAX_DEFAULT_WORKERS = 4  # Each needs memory of its own for every commit after the first.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    common.add_index_argument(parser)
    add("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 takes a free one")
    add(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help=f"default: this machine only. Elsewhere, changes need the token in ${TOKEN_VARIABLE}",
    )
    add("--watch", action="store_true", help="index new crawl output as it arrives")
    add("--playground", action="store_true", help="keep each visitor's uploads private, in memory")
    add("--read-only", action="store_true", help="let no request change the index")
    add(
        "--workers", type=int, metavar="N", help=f"default: one a core, up to {MAX_DEFAULT_WORKERS}"
    )
    add("--insights", action="store_true", help="keep what is searched for and opened")
    add("--base-path", default="", metavar="PATH", help="serve under this path, as in /search")
    add("--title", default="bookcrawler", metavar="NAME", help="the site's name on the pages")
    add("--logo", metavar="FILE", help="an image to show beside the name")
    add("--color", "--colour", metavar="HEX", help="the colour of links and buttons: '#0b57d0'")
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="a site whose pages may search; may be repeated",
    )
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that this server goes by; may be repeated",
    )


def run(args: argparse.Namespace) -> None:
    require_extra("web", "fastapi", "jinja2", "python_multipart", "uvicorn")
    from indexer.web import Access, Brand, create_app, server
    from indexer.web.common.access import is_loopback

    token = None if args.read_only else os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not (token.isascii() and token.isprintable()):
        raise OptionError(f"{TOKEN_VARIABLE} goes in an HTTP header, so keep it to ASCII.")
    # Only a trial, to fail early. The port is closed again, and stays so until the index is warm.
    with _listen(args.host, args.port) as trial:
        address, port = trial.getsockname()[:2]
    local = is_loopback(address)
    names = [] if ":" in args.host or not args.host else [args.host]
    access = Access(
        trust_local=local and not args.read_only,
        token=token,
        origins=args.allow_origin,
        hosts=[*args.allow_host, *names, *([] if local else [socket.gethostname()])],
    )
    app = create_app(
        args.index,
        access,
        watch=args.watch,
        playground=args.playground,
        insights=args.insights,
        base_path=args.base_path,
        brand=Brand(args.title, args.logo, args.color),
    )

    live = app.state.site.live
    listeners = _listeners(address, port, _count_workers(args, bool(live.index.settings.model)))
    if not live.exists:
        common.warn(f"There is no index at {args.index} yet. It is served once it is built.")
    if not (access.trust_local or token or args.read_only or args.playground):
        common.warn(f"Other machines can reach this, so it is read-only: no {TOKEN_VARIABLE}.")
    host = f"[{address}]" if ":" in address else address
    url = f"http://{host}:{port}{app.state.base_path}/"
    documents = common.count(len(live.index), "document")
    print(printable(f"Serving {documents} at {url} (Ctrl-C stops it)"), flush=True)
    server.run(app, listeners)


def _count_workers(args: argparse.Namespace, has_model: bool) -> int:
    """One, where state lives in a process: visitors' uploads, a watch, or a model's threads."""
    if args.workers is not None and not 1 <= args.workers <= 256:
        raise OptionError(f"--workers is a number from 1 to 256, not {args.workers}.")
    if sys.platform == "linux" and not (args.playground or args.watch or has_model):
        return args.workers or min(len(os.sched_getaffinity(0)), MAX_DEFAULT_WORKERS)
    if (args.workers or 1) > 1:
        raise OptionError(
            "Several workers need Linux, and go with none of --watch, --playground and an index "
            "that has vectors. Leave out --workers."
        )
    return 1


def _listeners(address: str, port: int, workers: int) -> list[socket.socket]:
    """Linux spreads connections over sockets that share a port."""
    alone = _listen(address, port)
    if workers == 1:
        return [alone]
    alone.close()  # It has shown that no other server shares the port.
    return [_listen(address, port, shared=True) for _ in range(workers)]


def _listen(host: str, port: int, shared: bool = False) -> socket.socket:
    if not 0 <= port < 2**16:
        raise OptionError(f"A port is a number up to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = host.strip("[]"), port
        return socket.create_server(address, family=family, backlog=2048, reuse_port=shared)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise OptionError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from None
