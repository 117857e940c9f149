"""`torchdown view`: the page in Chromium, driven by keys and clicks."""

import os
import re
import shutil
from functools import cache

import numpy as np
import onnxruntime
import pytest
import torch
from torch import nn

from support.harness import convert, f32, save
from support.pages import view
from support.scoped_models import Block, convolutional, encoder

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = "disable-gpu disable-quic no-first-run disable-background-networking"
FLAGS += " disable-component-update disable-sync"
MARKUP = "<!--<script></script><img src=x onerror=alert(1)>$style"
LAYERS, OPS_PER_LAYER = 500, 2

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")


class Scale(nn.Module):
    def forward(self, x):
        return x * 0.5


class Refused(nn.Module):
    def __init__(self):
        super().__init__()
        self.fine, self.odd = nn.Tanh(), Odd()

    def forward(self, x):
        return self.odd(self.fine(x))


class Odd(nn.Module):
    def forward(self, x):
        y = x.sin()
        return torch.special.airy_ai(y)


def deep_text():
    """Text, since tracing as many layers takes seconds."""
    lines = [
        f'%v{i + 1} = onnx.Sin(%v{i}) {{scope = "Net/Layer[{i // OPS_PER_LAYER}]"}} : tensor<2xf32>'
        for i in range(LAYERS * OPS_PER_LAYER)
    ]
    body = "\n".join([*lines, f"return %v{len(lines)} : tensor<2xf32>"])
    return f"func.func @main(%v0: tensor<2xf32>) -> tensor<2xf32> {{\n{body}\n}}".encode()


def sequential():
    inner = nn.Sequential(Block(), Block())  # The names of its nodes end in that of the last, `/conv/Conv`.
    layers = [Scale(), inner, nn.Dropout(), type(MARKUP, (nn.Tanh,), {})()]
    model = nn.Sequential(*layers).eval()
    model.add_module("conv", nn.Conv2d(3, 3, 1).eval())
    return save(model, [f32(1, 3, 4, 4)], "export")


def edited(folder):
    """A model whose source file was written after it, and has lost one of its two lines."""
    (file := folder / "net.py").write_text("y = x.sin()")
    os.utime(file, (0, file.stat().st_mtime + 1000))
    text = f"""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{
      %y = onnx.Sin(%x) : tensor<2xf32> loc("{file.as_posix()}":1:0)
      %z = onnx.Cos(%y) : tensor<2xf32> loc("{file.as_posix()}":2:0)
      return %z : tensor<2xf32>
    }}"""
    return view(folder, text.encode(), name="model.mlir")


PAGES = {
    "edited": edited,
    "sequential": lambda folder: view(folder, sequential()),
    "traced": lambda folder: view(folder, *convolutional("trace")[1:]),
    "outlined": lambda folder: view(folder, *convolutional("trace")[1:], "--outline=Block"),
    "encoder": lambda folder: view(folder, *encoder("trace")[1:]),
    "outlined_encoder": lambda folder: view(folder, *encoder("trace")[1:], "--outline=Layer"),
    "refused": lambda folder: view(folder, save(Refused().eval(), via="script"), ["f32[2]"]),
    "deep": lambda folder: view(folder, deep_text(), name="deep.mlir"),
}


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=[f"--{x}" for x in FLAGS.split()])
        expect.set_options(timeout=30_000)
        yield browser.new_page()
        browser.close()


@pytest.fixture(scope="module")
def address_of(tmp_path_factory):
    return cache(lambda name: PAGES[name](tmp_path_factory.mktemp(name)).as_uri())


@pytest.fixture
def visit(tab, address_of):
    """Loads a page afresh. No script may fail, open a dialog, or ask for another file."""
    faults, files = [], []
    listeners = {
        "pageerror": faults.append,
        "dialog": faults.append,
        "request": lambda x: files.append(x.url),
    }
    listeners = {event: lambda x, note=note: note(x) for event, note in listeners.items()}
    for event, listener in listeners.items():
        tab.on(event, listener)

    def load(name, address="", size=(1280, 720)):
        tab.set_viewport_size(dict(zip(("width", "height"), size)))
        is_open = tab.url.startswith(address_of(name))
        tab.goto(f"{address_of(name)}#{address}")
        if is_open:
            tab.reload()
        return tab

    yield load
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == [] and all(re.match(r"file:.*\.html($|#)", url) for url in files)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def find(page, text):
    press(page, "/")
    page.keyboard.insert_text(text)
    press(page, "Enter")


def chosen(page, box):
    return page.locator(f"#{box} > [aria-selected=true]")


def focused(page):
    return page.evaluate("document.activeElement.id")


def test_the_search_takes_typing_and_lets_tab_go_on(visit):
    page = visit("sequential")
    press(page, "/")
    page.keyboard.type("/0/act")
    expect(page.get_by_role("searchbox")).to_have_value("/0/act")
    expect(page.get_by_role("status")).to_have_text("2 hits")
    for box in ("hits", "", "show-lowering", "show-passes", "sources", "ops", "nodes"):
        press(page, "Tab")
        assert focused(page) == box
    press(page, "/ Escape")
    expect(page.get_by_role("tree")).to_be_visible()
    page.keyboard.type("nowhere")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_have_text("Nothing matches.")


def test_constants_keep_their_integer_part_and_weights_lose_their_module(visit):
    page = visit("sequential", "module=0")
    expect(page.locator("#ops")).to_contain_text(", 0.5)")
    expect(page.locator("#nodes")).to_contain_text(", 0.5)")
    find(page, "1.0.conv.weight")
    expect(page.locator("#ops")).to_contain_text(", weight, bias,")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("/conv/Conv", "/conv/Conv"),
        ("'/1/0/act/Relu_1'", "/1/0/act/Relu_1"),
        ("/1/1/conv/Conv_output_0", "/1/1/conv/Conv"),
        ("FAIL : Non-zero status code returned while running Add node. Name:'/1/1/Add' Status", "/1/1/Add"),
        ("output", "/conv/Conv"),
    ],
)
def test_a_node_is_the_first_hit_for_its_name_and_for_an_error_that_has_it(visit, text, name):
    find(page := visit("sequential"), text)
    expect(chosen(page, "nodes").locator(".name")).to_have_text(name)
    expect(page.locator("#sources .linked, #ops .linked").first).to_be_in_viewport()
    assert focused(page) == "search"


@pytest.mark.parametrize(("name", "outline"), [("encoder", []), ("outlined_encoder", ["Layer"])])
def test_an_error_of_onnx_runtime_leads_to_the_line_that_fails(visit, name, outline):
    model = convert(*encoder("trace")[1:], outline=outline)
    with pytest.raises(Exception, match="Non-zero status code") as failure:
        inputs = {"ids": np.zeros((2, 5), np.int64), "mask": np.ones((2, 4), np.float32)}
        onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    find(page := visit(name), str(failure.value))
    expect(chosen(page, "nodes")).to_contain_text("onnx.Add")
    expect(page.locator("#sources .linked")).to_contain_text("scores = heads @ heads.transpose(2, 3) + ")


def test_the_way_from_an_op_to_the_pass_that_fused_it_and_on_to_the_node(visit):
    page = visit("traced", "module=blocks.1.bn")
    expect(page.locator("#nodes-note")).to_have_text("None: fused by onnx-fuse.")
    page.locator("#ops .operator").click()
    page.locator("#way").get_by_text("is fused into onnx.Conv in blocks.1.conv").click()
    expect(chosen(page, "stages")).to_contain_text("onnx-fuse")
    expect(page.locator("#diff .removed.linked")).to_contain_text("onnx.BatchNormalization")
    press(page, "End Enter")
    expect(chosen(page, "nodes")).to_contain_text("/blocks/1/conv/Conv")
    expect(page.locator("#way")).to_contain_text("aten.batch_norm in blocks.1.bn")
    assert focused(page) == "way"


def test_the_way_to_the_pass_that_removed_an_op(visit):
    find(page := visit("sequential"), "aten.dropout")
    page.locator("#ops").get_by_text("removed by canonicalize-aten").click()
    expect(page.locator("#diff .removed.marked")).to_contain_text("aten.dropout")
    assert focused(page) == "diff"


def test_a_blocker_leads_to_its_module_op_and_line(visit):
    page = visit("refused")
    page.get_by_role("listbox", name="The conversion stops: 1 blocker").get_by_role("option").click()
    expect(chosen(page, "tree")).to_contain_text("odd")
    expect(chosen(page, "ops")).to_contain_text("aten.special_airy_ai")
    expect(page.locator("#sources .linked")).to_contain_text("return torch.special.airy_ai(y)")


def test_a_changed_source_file_is_told_on_each_line(visit):
    page = visit("edited", "source=net.py:2")
    expect(page.locator("#sources .row")).to_contain_text(
        ["sin()The file is newer", "Not quoted: the file has"]
    )
    expect(page.locator("#nodes .linked")).to_contain_text("onnx.Cos")


def test_outlined_nodes_are_there_under_each_call(visit):
    page = visit("outlined", "module=blocks.1")
    page.locator("#nodes").get_by_text("onnx.Conv").click()
    page.reload()
    expect(chosen(page, "nodes").locator(".name")).to_have_text("/conv/Conv")
    expect(page.locator("#way")).to_contain_text("in blocks.1.conv")
    expect(page.locator("#sources-note")).to_contain_text("Whether they have changed is not known")


def test_the_tree_and_the_rows_work_by_keys_and_keep_the_focus(visit):
    page = visit("traced")
    press(page, "Tab Tab ArrowDown ArrowDown ArrowRight ArrowRight Enter")
    expect(page.get_by_role("treeitem", selected=True, level=4)).to_contain_text("conv")
    press(page, "ArrowLeft Space ArrowLeft")
    expect(page.get_by_role("treeitem", selected=True, expanded=False)).to_contain_text("0 Block")
    assert focused(page) == "tree"

    page.locator("#sources").focus()
    press(page, "Enter")
    expect(page.locator("#nodes .linked")).to_contain_text("onnx.Conv")
    press(page, "Tab Tab End ArrowUp Enter")
    expect(chosen(page, "nodes")).to_contain_text("/blocks/0/Add")
    expect(page.locator("#nodes")).to_have_attribute("aria-activedescendant", "nodes-2")
    expect(chosen(page, "nodes")).to_have_css("outline-style", "solid")
    press(page, "Escape")
    expect(page.locator(".linked")).to_have_count(0)
    assert focused(page) == "nodes"

    page.get_by_role("button", name="blocks").press("Enter")
    expect(page.get_by_role("button", name="blocks")).to_be_focused()


def test_the_address_holds_the_search_and_the_mark_and_back_undoes_each_choice(visit):
    find(page := visit("traced"), "/blocks/1/Add")
    assert page.url.endswith("#module=blocks.1&node=/blocks/1/Add&search=/blocks/1/Add")
    page.get_by_role("button", name="Passes").click()
    page.locator("#stages").get_by_text("convert-aten-to-onnx").click()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("/blocks/1/Add")
    expect(page.locator("#diff .added.marked")).to_contain_text("onnx.Add")
    page.go_back()
    page.go_back()
    expect(chosen(page, "nodes")).to_contain_text("/blocks/1/Add")
    page.go_back()
    expect(page.locator("#path")).to_have_text("Convolutional")
    expect(page.locator("#history")).to_be_hidden()


def test_a_mistyped_address_is_told_and_shows_the_nearest_module(visit):
    page = visit("traced", "module=blocks.1.cnv")
    expect(page.get_by_role("alert")).to_have_text("This model has no module “blocks.1.cnv”.")
    expect(chosen(page, "tree")).to_contain_text("1 Block")
    for address in (
        "index=length",
        "pass=1.5",
        "pass=map",
        "op=-1",
        "node=x",
        "source=",
        "%zz",
        "modul=head",
    ):
        page.goto(f"{page.url.partition('#')[0]}#{address}")
        value = address.removesuffix("=head").split("=")[-1]
        expect(page.get_by_role("alert")).to_contain_text(f"“{value}”")
        expect(page.locator("#nodes")).to_contain_text("/head/Gemm")


def test_text_of_the_model_and_of_the_address_stays_text(visit):
    page = visit("sequential", f"module=3&node={MARKUP}&search={MARKUP}")
    for place in ("#path", "#hits", "#mistakes"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_long_lists_draw_few_rows_and_bring_the_chosen_one_into_view(visit):
    find(page := visit("deep"), "/480/Sin")
    expect(chosen(page, "nodes").locator(".name")).to_have_text("/480/Sin")
    press(page, "Escape")
    expect(chosen(page, "tree")).to_be_in_viewport(ratio=0.99)

    page = visit("deep", "module=&node=/400/Sin_1&search=sin")
    for box in ("hits", "ops", "nodes"):
        expect(chosen(page, box)).to_be_in_viewport(ratio=0.99)
        assert page.locator(f"#{box} > *").count() == 240
    page.locator("#nodes").press("End")
    expect(page.locator("#nodes").get_by_text(f"/{LAYERS - 1}/Sin_1")).to_be_in_viewport()
    page.locator("#nodes").hover()
    page.mouse.wheel(0, -1_000_000)
    expect(page.locator("#nodes").get_by_text("/0/Sin", exact=True)).to_be_in_viewport()
    assert page.locator("#nodes > *").count() == 240


def test_scroll_stays_for_a_mark_and_does_not_carry_over_to_another_module(visit):
    page = visit("traced", size=(1000, 460))
    nodes = page.locator("#nodes")
    nodes.get_by_text("/head/Gemm").click()
    expect(chosen(page, "nodes")).to_be_in_viewport(ratio=0.99)
    assert nodes.evaluate("box => box.scrollTop") > 0
    page.get_by_role("treeitem").get_by_text("blocks").click()
    assert nodes.evaluate("box => [box.scrollTop, box.scrollHeight > box.clientHeight]") == [0, True]


@pytest.mark.parametrize("width", [360, 800])
def test_a_narrow_window_has_room_for_every_pane(visit, width):
    page = visit("traced", "node=/blocks/1/Add", size=(width, 700))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    for box in ("tree", "sources", "ops", "nodes", "way"):
        size = page.locator(f"#{box}").bounding_box()
        assert size["width"] > 200 and size["height"] > 50
