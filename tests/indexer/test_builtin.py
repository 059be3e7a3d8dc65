import json
import os

from indexer import builtin


def test_commands_take_the_built_in_directory(odpkit):
    best = json.loads(odpkit("concepts", "builtin", "She tuned her guitar", "--json").stdout)["concepts"][0]
    assert best["concept"].startswith("Top/Arts/Music/")
    assert json.loads(odpkit("status", "builtin", "--json").stdout)["index"]["stale"] is False
    assert len(odpkit("export", "builtin", "listings").stdout.splitlines()) > 2500
    assert "cannot be changed" in odpkit("index", "builtin", fails=True).stderr


def test_a_path_named_builtin_is_a_folder(tmp_path, odpkit):
    assert "holds no index" in odpkit("concepts", "./builtin", "guitar", cwd=tmp_path, fails=True).stderr


def test_with_no_cache_it_is_kept_in_a_private_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    own = tmp_path / f"odpkit-{os.getuid()}"
    assert builtin._temporary_folder.__wrapped__() == own
    own.chmod(0o777)
    assert builtin._temporary_folder.__wrapped__() != own
