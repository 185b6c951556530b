import zipfile


def test_every_reading_option_leads_to_the_model_of_the_clean_text(command, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("en/a.csv", "asked;said\r\nwho is it now;the café opens".encode("cp1252"))
        archive.writestr("en/b.txt", "hard\r\nwrapped prose\r\n")
        archive.writestr("de/b.txt", "nicht dies")
    options = ["--encoding", "cp1252", "--column", "said", "--include", "en/*", "--join-lines"]
    done = command("train", tmp_path / "all.zip", "-o", tmp_path / "a", *options)
    command("train", "-", "-o", tmp_path / "b", input="the café opens\nhard wrapped prose\n")
    assert "de/b.txt" in done.stdout
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
