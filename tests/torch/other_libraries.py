"""Evaluates calls of torchvision or Ultralytics, in a Python that has it, from JSON to JSON.

Its argument names the module to call. Standard input has a list of [call, pred, target].
"""

import json
import sys
from functools import partial
from importlib import import_module

import torch

names = dict(vars(import_module(sys.argv[1])))
if "box_convert" in names:  # This is the one function of DETR's that torchvision names otherwise.
    names["box_cxcywh_to_xyxy"] = partial(names["box_convert"], in_fmt="cxcywh", out_fmt="xyxy")
answers = {
    call: eval(call, names | {"p": torch.tensor(pred), "t": torch.tensor(target)}).tolist()
    for call, pred, target in json.load(sys.stdin)
}
print(json.dumps(answers))
