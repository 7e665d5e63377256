"""A machine with power sensors: a stand-in NVML library, stand-in tools, an exporter and a system tree."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(f"{content}\n")
    draft.rename(path)


def uuid_of(index, node=""):
    return f"GPU-{index}{node}aaaa-bbbb"


def dcgm_page(watts, host="h"):
    lines = ["# TYPE DCGM_FI_DEV_POWER_USAGE gauge"]
    for index, power in enumerate(watts):
        labels = f'gpu="{index}",UUID="{uuid_of(index)}",modelName="NVIDIA H100",Hostname="{host}"'
        lines += [f"DCGM_FI_DEV_POWER_USAGE{{{labels}}} {power}", f"DCGM_FI_DEV_GPU_TEMP{{{labels}}} 41"]
    return "\n".join(lines) + "\n"


class Machine:
    """It starts with no sensor, whatever the real machine has."""

    def __init__(self, wattmark):
        self.folder = wattmark.folder / "machine"
        self.root, self.programs = self.folder / "root", self.folder / "bin"
        self.libraries = wattmark.binary.with_name("stand-ins")
        assert (self.libraries / "libnvidia-ml.so.1").exists(), "the tests' stand-in libraries are not built"
        self.programs.mkdir(parents=True)
        self.servers, self.page = [], ""
        for tool in ("nvidia-smi", "amd-smi"):
            self.program(tool, "echo no driver; exit 9")
        wattmark.env = {name: value for name, value in wattmark.env.items() if not name.endswith("_VISIBLE_DEVICES")}
        wattmark.env |= {
            "LD_LIBRARY_PATH": str(self.libraries),
            "STAND_IN_GPUS": str(self.folder / "nvml"),
            "WATTMARK_SYSTEM_ROOT": str(self.root),
            "PATH": f"{self.programs}:{wattmark.env['PATH']}",
        }

    def program(self, name, script):
        put(self.programs / name, f"#!/bin/sh\n{script}")
        (self.programs / name).chmod(0o700)

    def nvml(self, *watts, node=""):
        for index, power in enumerate(watts):
            identity = {"uuid": uuid_of(index, node), "bus": f"00000000:{0x10 + index:02X}:00.0", "model": "H100"}
            self.set(index, node, power_mw=round(power * 1000), **identity)

    def set(self, index, node="", **answers):
        for name, value in answers.items():
            put(self.folder / "nvml" / node / str(index) / name, value)

    def reads(self, index=0):
        path = self.folder / "nvml" / str(index) / "reads"
        return path.stat().st_size if path.exists() else 0

    def tool(self, name, gpus):
        state = self.folder / f"{name}.json"
        put(state, json.dumps(gpus))
        script = Path(__file__).with_name("stand_in_smi.py")
        self.program(name, f"exec '{sys.executable}' -S '{script}' {name} '{state}' \"$@\"")

    def amd(self, *watts, kernel_order=None):
        """`kernel_order` lists amd-smi's numbers in the order that ROCm gives them."""
        gpus = [
            {"bus": f"0000:{0x10 + index:02x}:00.0", "uuid": f"amd-{index}", "metrics": {"socket_power": power}}
            for index, power in enumerate(watts)
        ]
        self.tool("amd-smi", gpus)
        nodes = self.root / "sys/class/kfd/kfd/topology/nodes"
        put(nodes / "0/properties", "cpu_cores_count 96\nsimd_count 0")
        for node, index in enumerate(kernel_order or range(len(watts)), 9):
            properties = {"simd_count": 1216, "location_id": (0x10 + index) << 8, "domain": 0}
            properties |= {"drm_render_minor": 128 + index, "unique_id": 0xABC0 + index}
            put(nodes / f"{node}/properties", "\n".join(f"{name} {value}" for name, value in properties.items()))
            put(self.root / f"dev/dri/renderD{128 + index}", "")

    def partitioned_amd(self, *watts):
        """Each card poses as two GPUs, which both give all of its power."""
        self.amd(*watts)
        gpus = []
        for index, power in enumerate(watts):
            card = f"0000:{0x10 + index:02x}:00"
            put(self.root / f"sys/bus/pci/devices/{card}.0/current_compute_partition", "DPX")
            gpus += [{"bus": f"{card}.{n}", "uuid": card, "metrics": {"socket_power": power}} for n in (0, 1)]
        self.tool("amd-smi", gpus)

    def grace(self, meters):
        for number, (name, watts) in enumerate(meters.items()):
            chip = self.root / f"sys/class/hwmon/hwmon{20 - number}" / ("device" if number % 2 else "")
            put(chip / "power1_oem_info", name)
            put(chip / "power1_average", round(watts * 1e6))

    def exporter(self, page):
        """`self.page` may be changed later, and may be a function."""
        self.page, machine = page, self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if self.path == "/metrics" else 404)
                self.end_headers()
                self.wfile.write((machine.page() if callable(machine.page) else machine.page).encode())

            def log_message(self, *_):
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def machine(wattmark):
    made = Machine(wattmark)
    yield made
    for server in made.servers:
        server.shutdown()
        server.server_close()
