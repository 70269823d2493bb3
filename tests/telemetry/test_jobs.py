"""Whole jobs, from a scripted sensor to the API and the terminal."""

import pytest

from tests.support.processes import bench, pqlab
from tests.support.server import Server
from tests.telemetry.scripted import Curve, configure, put, rapl_following, shell_meter

ZONE = {
    "class/thermal/thermal_zone0/type": "cpu-thermal",
    "class/thermal/thermal_zone0/temp": 84_000,
}


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """Its agent reads the settings anew for each job."""
    folder = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQLAB_AGENT_CONFIG", str(folder / "agent.toml"))
        patch.setenv("PQLAB_LOCK_FILE", str(folder / "measuring.lock"))
        for name in ("PQLAB_DATABASE_URL", "PQLAB_BROKER_URL"):
            patch.delenv(name, raising=False)
        with Server(folder / "data") as running:
            yield running


@pytest.fixture
def server(shared_server, monkeypatch):
    monkeypatch.setenv("PQLAB_AGENT_CONFIG", str(shared_server.data_dir.parent / "agent.toml"))
    return shared_server


def finished(server, **spec):
    run_id = server.submit(algorithms=["ML-KEM-768"], iterations=1, **spec)
    assert server.ended(run_id)["status"] == "finished"
    [timeline] = server.get(f"/runs/{run_id}/timelines")
    return run_id, [each["row"] for each in server.get(f"/runs/{run_id}/measurements")], timeline


def assert_the_curves_integral(curve, rows, timeline):
    marks = [mark for mark in timeline["marks"] if mark["kind"] == "energy"]
    assert len(rows) == 3
    for row, mark in zip(rows, marks, strict=True):
        [use] = row["telemetry"]["sides"]
        energy = use["energy"]
        assert energy, use["missing"]
        assert (use["side"], energy["evidence"]) == ("machine", "measured")
        assert mark["label"] == f"ML-KEM-768 {row['operation']} on {row['implementation']}"
        assert energy["operations"] > 100
        total = energy["joules_per_operation"] * energy["operations"]
        assert total == pytest.approx(curve.joules_in(timeline, mark), rel=0.02)


def test_a_rapl_counter_that_wraps_in_every_window_gives_the_curves_integral(server, sysfs):
    curve, range_joules = Curve(), 4
    configure(sysfs, sensor="rapl", window_seconds=1.5)
    with rapl_following(curve, sysfs, range_joules * 10**6):
        _, rows, timeline = finished(server)
    assert_the_curves_integral(curve, rows, timeline)
    windows = [mark for mark in timeline["marks"] if mark["kind"] == "energy"]
    assert all(curve.joules_in(timeline, mark) > range_joules for mark in windows)
    kinds = [mark["kind"] for mark in timeline["marks"]]
    assert kinds == ["timing", "memory", "idle", "energy", "energy", "energy"]
    assert timeline["sensor"] == "RAPL"


def test_a_meters_command_gives_the_curves_integral_through_a_binding_too(server, sysfs):
    curve = Curve()
    configure(sysfs, meter=curve.meter(), window_seconds=0.1)
    run_id, rows, timeline = finished(server, implementations=["cryptography"])
    assert_the_curves_integral(curve, rows, timeline)
    watts = [point["watts"] for point in timeline["points"] if point["watts"] is not None]
    assert len(watts) > 10
    assert 4 <= min(watts) < max(watts) <= 12
    [entry] = server.get("/compare", run=run_id)["entries"]
    each = [row["telemetry"]["sides"][0]["energy"]["joules_per_operation"] for row in rows]
    assert entry["footprint"]["energy"]["joules"] == pytest.approx(sum(each))


def test_a_throttled_job_is_flagged_on_its_rows_its_comparison_and_its_timeline(server, sysfs):
    put(
        sysfs,
        ZONE | {"class/hwmon/hwmon0/name": "rpi_volt", "class/hwmon/hwmon0/in0_lcrit_alarm": 1},
    )
    configure(sysfs, sensor="none")
    run_id, rows, timeline = finished(server)
    assert {row["warnings"][0]["code"] for row in rows} == {"under_voltage"}
    assert {row["telemetry"]["sides"][0]["peak_celsius"] for row in rows} == {84}
    caveats = server.get("/compare", run=run_id)["caveats"]
    assert any("under-powered" in each and "ML-KEM-768" in each for each in caveats)
    assert any(point["flags"] == ["under_voltage"] for point in timeline["points"])


def test_a_meter_that_hangs_during_a_job_costs_the_energy_and_nothing_else(sysfs):
    configure(sysfs, meter=shell_meter("echo 5; sleep 600", interval=0.01), window_seconds=0.1)
    rows = bench("--algorithms", "X25519", "--iterations", 2)["measurements"]
    assert len(rows) == 3
    for row in rows:
        [use] = row["telemetry"]["sides"]
        assert (row["status"], row["n"], len(row["samples"]), use["energy"]) == ("ok", 2, 2, None)
        assert use["missing"]["energy"].startswith("External meter: 0 readings")
        assert row["telemetry"]["memory"]["peak_stack_bytes"] > 0


def test_the_terminal_marks_an_estimate_and_says_what_it_assumes(sysfs):
    configure(sysfs, sensor="none", watts_per_busy_core=2.5)
    printed = pqlab("bench", "primitives", "--algorithms", "X25519", "--iterations", 1).stdout
    assert "~2.50" in printed
    assert "~ marks an estimate: CPU time at 2.5 W per busy core" in printed
    assert "Stack bytes" in printed


def test_a_misspelt_setting_is_refused_in_one_line(sysfs):
    configure(sysfs, watts_per_core=2)
    done = pqlab("bench", "primitives", "--algorithms", "X25519")
    assert done.returncode == 2
    assert "watts_per_core" in done.stderr
