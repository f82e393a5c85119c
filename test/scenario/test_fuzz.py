"""Damaged files are read or refused, and never end in a traceback."""

import io
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from support import ROOT

from covey.errors import InputError
from covey.inspection.site import load_site
from covey.learn.config import load_config, load_imitation
from covey.scenario.fleet import load_scenario
from covey.scenario.imitator_file import load_imitator
from covey.scenario.map_file import read_map
from covey.scenario.policy_file import load_policy
from covey.scenario.sdf_file import read_sdf
from covey.scenario.world import build_world

WORDS = [
    b"",
    b"0",
    b"-1",
    b"1e308",
    b"1e-300",
    b".nan",
    b"true",
    b"null",
    b"[]",
    b"{}",
    b"[[1]]",
    b"x",
    b"1,5",
    b"\xff",
    b"\x00",
    b'"\\0"',
    b"2020-01-01",
    b"!!binary eA==",
    b"*a",
    b"9" * 30,
    b"a" * 300,
]
MAP = b"image: m.pgm\nmode: scale\nresolution: 0.05\norigin: [0, 0, 0.1]\n"
MAP += b"negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
SDF = b"""<sdf version="1.7"><world name="w"><frame name="f"><pose>1 0 0 0 0 1</pose></frame>
<model name="m"><pose relative_to="f">2 1 0.5 0 0.1 0</pose><link name="l"><collision name="c">
<geometry><box><size>1 2 1</size></box></geometry></collision><collision name="d"><geometry>
<cylinder><radius>0.3</radius><length>1</length></cylinder></geometry></collision></link></model>
<include><uri>model://sun</uri></include></world></sdf>"""
FULL = b"""robots: [{name: a, start: [0, 0, 0]},
  {name: b, start: [0, -1, 0]}, {name: c, start: [-1, 0, 0]}]
model: waffle_pi
formation: {law: distance, distances: [[a, b, 1], [b, c, 1.4], [a, c, 1]], gain: 0.2}
mission: {velocity: [[0, 0.1, 0], [5, 0.2, 1]], timeout: 20}
faults: {lost: [{robots: [b], at: [1, 2], lasts: 3}], radio_outages: [[1, 2]]}
world: {file: m.yaml, obstacles: [{box: [3, 3, 1, 1], to: [4, 4], speed: 0.1}]}
"""


def picture():
    image = io.BytesIO()
    Image.fromarray(np.pad(np.full((6, 6), 255, np.uint8), 1)).save(image, "PPM")
    return image.getvalue()


def whole_scenario(path):
    scenario = load_scenario(path)
    scenario.settings()
    build_world(scenario, 0)


def shipped(name):
    return re.sub(rb"#.*", b"", (ROOT / "config" / name).read_bytes())


READERS = {
    "scenario": ("s.yaml", shipped("scenarios/demo.yaml"), whole_scenario),
    "laws and faults": ("s.yaml", FULL, whole_scenario),
    "training": ("t.yaml", shipped("training/paper.yaml"), load_config),
    "imitation": ("t.yaml", shipped("training/formation_pioneer.yaml"), load_imitation),
    "site": ("s.yaml", shipped("sites/yard.yaml").partition(b"  - {sphere")[0], load_site),
    "map": ("m.yaml", MAP, read_map),
    "image": ("m.pgm", picture(), lambda path: read_map(path.with_suffix(".yaml"))),
    "sdf": ("w.sdf", SDF, lambda path: read_sdf(path, 0.13, [], [])),
    "imitator": ("p.npz", (ROOT / "models/formation_pioneer.npz").read_bytes(), load_imitator),
    "policy": ("p.npz", (ROOT / "models/avoid.npz").read_bytes(), load_policy),
}


def damaged(content, chance):
    if content.startswith(b"PK"):
        at = chance.choice([chance.randrange(300), len(content) - 1 - chance.randrange(900)])
        return content[:at] + bytes([chance.randrange(256)]) + content[at + 1 :]
    word = chance.choice([*re.finditer(rb"[\w.-]+|\[[^][]*\]|\{[^{}]*\}", content)])
    return content[: word.start()] + chance.choice(WORDS) + content[word.end() :]


@pytest.mark.parametrize("kind", READERS)
def test_damage(kind, tmp_path):
    (name, content, read), chance, refused = READERS[kind], random.Random(0), 0
    (tmp_path / "m.pgm").write_bytes(picture())
    (tmp_path / "m.yaml").write_bytes(MAP)
    for _ in range(60 if name.endswith("npz") else 250):
        (tmp_path / name).write_bytes(damaged(content, chance))
        refused += 1
        with suppress(InputError):
            read(tmp_path / name)
            refused -= 1
    assert refused > 10


def test_aliases_work_but_cannot_blow_a_file_up(tmp_path):
    head = "robots: [{name: a, start: [0, 0, 0]}]\nmission: {waypoints: [&p [1, 1], *p]}\n"
    (tmp_path / "s.yaml").write_text(head)
    assert load_scenario(tmp_path / "s.yaml").waypoints.tolist() == [[1, 1], [1, 1]]
    for pattern in ("k{n}: &a{n} [{older}]", "k{n}: &a{n} {{<<: [{older}]}}"):
        rows = [pattern.format(n=n, older=", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 12)]
        (tmp_path / "s.yaml").write_text(head + "k0: &a0 {x: 1}\n" + "\n".join(rows))
        with pytest.raises(InputError, match="aliases"):
            load_scenario(tmp_path / "s.yaml")
