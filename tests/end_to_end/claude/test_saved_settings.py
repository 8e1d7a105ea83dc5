"""A live session while gateway.toml is being saved."""


def test_a_live_session_outlasts_a_save(new_site, plan):
    site = new_site()
    waiting = site.waiting_thread()
    file = site.gateway.home / "gateway.toml"
    text = file.read_text()

    for unfinished in ("", text[: text.index("[providers") + 5]):
        file.write_text(unfinished)
        assert len(site.gateway.status()["sessions"]) == 1
    file.write_text(text)

    plan.queue("It rains.")
    assert waiting.answer("Rain").text == "It rains."
    assert site.processes_seen() == [1, 1]
