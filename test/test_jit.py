import subprocess
import sys

HEAD = "from covey.jit import compiled\n"


def test_cached_code_follows_an_edit_to_a_callee_in_another_file(tmp_path):
    caller = HEAD + "from covey_callee import inner\n@compiled\ndef outer(): return inner()\n"
    (tmp_path / "covey_caller.py").write_text(caller)
    command = [sys.executable, "-c", "import covey_caller; print(covey_caller.outer())"]
    for value in (1, 22):
        (tmp_path / "covey_callee.py").write_text(HEAD + f"@compiled\ndef inner(): return {value}")
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
