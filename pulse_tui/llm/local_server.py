"""The child process of the `local` provider. It reads its options on standard input, and ends when that closes."""

from __future__ import annotations

import json
import os
import sys


def main() -> None:
    import xllamacpp

    options = json.loads(sys.stdin.readline())
    ready = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # llama.cpp prints to both streams
    params = xllamacpp.CommonParams()
    params.model.path = options["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = options["port"]
    # Its defaults would let any web page that the person opens use the model.
    params.api_keys = [options["key"]]
    params.cors_origins = "localhost"
    params.ui = False
    # Two slots share one pool, so the judge's prompt sits beside the chat's, for a quarter more memory.
    params.n_parallel = 2
    params.kv_unified = True
    params.kv_unified_per_slot = options["context"]
    params.n_ctx = options["context"] * 5 // 4
    params.cache_idle_slots = False
    params.cache_ram_mib = options["cache_mib"]
    params.use_jinja = True
    params.verbosity = 1
    if options.get("threads"):
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = options["threads"]
    if options.get("template"):
        params.chat_template = options["template"]
    _server = xllamacpp.Server(params)
    print("ready", file=ready, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
