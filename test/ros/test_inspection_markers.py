def test_an_inspection_shows_in_rviz(lab, probe, tmp_path):
    from visualization_msgs.msg import MarkerArray

    frames = probe.collect(MarkerArray, "/covey/markers")
    run = lab.spawn("-m", "covey", "inspect", "random", "--rviz", "--speed", 12, "--out", tmp_path)
    probe.until(lambda: run.poll() is not None, 200)
    first, last = (
        {m.ns: len(m.points) for m in frame.markers} for frame in (frames[0], frames[-1])
    )
    assert first["seen"] + first["unseen"] == last["seen"] + last["unseen"]
    assert last["seen"] > max(first["seen"], last["unseen"])
    assert run.returncode == 0
