import gzip

import foretype


def test_the_extension_chooses_the_format_and_import_undoes_export(command, model_of, tmp_path):
    model = model_of(["we flew to Oslo"] * 3)
    for name, start in [("a.CSV.GZ", "\ufeffngram,"), ("a.arpa.gz", "# foretype")]:
        assert command("export", model, "-o", tmp_path / name).returncode == 0
        assert gzip.decompress((tmp_path / name).read_bytes()).decode().startswith(start)
    assert command("import", tmp_path / "a.arpa.gz", "-o", tmp_path / "back").returncode == 0
    assert foretype.load(tmp_path / "back").predict("flew to")[0].word == "Oslo"


def test_mistakes_get_one_message(command, tmp_path):
    arpa = tmp_path / "a.arpa"
    assert ".arpa or .csv" in command("export", "-o", tmp_path / "a.xlsx").stderr
    assert command("import", arpa, "-o", tmp_path / "m").stderr.startswith("foretype: Can't read")
    arpa.write_text("kept")
    assert "one of the inputs" in command("import", arpa, "-o", arpa).stderr
    assert arpa.read_text() == "kept"
