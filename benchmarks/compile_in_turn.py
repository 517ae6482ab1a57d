"""Compiles the stages that a JSON file lists, for both APIs. As a script, any install can run it."""

import json
import sys
from pathlib import Path

from luv_build.pipeline.api import StageSettings
from luv_build.pipeline.garbage import rare_collections
from luv_build.pipeline.single_stage import compile_one

if __name__ == "__main__":
    with rare_collections():
        for source, stage in json.loads(Path(sys.argv[1]).read_text()):
            compile_one(StageSettings(source, ("out.spv", "out.metal"), stage), write=False)
