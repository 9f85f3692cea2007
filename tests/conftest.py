import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from samples import DAY, JANUARY, PLAYER, build_chesscom_game, format_ndjson, write_test_file

import streaks
from streaks.cli import commands
from streaks.clients import http, lichess

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    # Tests that use a fixture call `new_store` for each example.
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

EXTERNAL_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    """Each test has its own store and directory, and no way to reach a real service."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STREAKS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STREAKS_CHESSCOM_URL", "no-server")
    monkeypatch.setenv("STREAKS_LICHESS_URL", "no-server")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("LICHESS_TOKEN", raising=False)
    monkeypatch.delenv("STREAKS_CONTACT", raising=False)
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(lichess, "RATE_LIMIT_PAUSE_SECONDS", 0.01)
    return tmp_path / "home"


@pytest.fixture
def new_store(tmp_path_factory, monkeypatch):
    """Return a function that switches to an empty store."""
    return lambda: monkeypatch.setenv("STREAKS_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def shared():
    if not (EXTERNAL_DIRECTORY / "data").is_dir():
        pytest.skip("the real game files are not here")
    return EXTERNAL_DIRECTORY


class Cli:
    def run(self, *args, stdin=None):
        return CliRunner().invoke(commands, list(map(str, args)), stdin, catch_exceptions=False)

    def __call__(self, *args, stdin=None):
        result = self.run(*args, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *args, stdin=None):
        return json.loads(self(*args, "--format", "json", stdin=stdin))

    def error(self, *args, stdin=None):
        result = self.run(*args, stdin=stdin)
        assert result.exit_code and not result.stdout
        assert result.stderr.count("Error:") == 1
        return result.stderr.partition("Error: ")[2]


@pytest.fixture
def cli():
    return Cli()


GAME_FIELDS = [
    {},
    {"rules": "chess960"},
    {"rated": False},
    {"time_class": "daily", "time_control": "1/86400"},
    {"tournament": "url"},
    {"time_class": "bullet", "time_control": "60+1"},
]


@pytest.fixture
def stored_history():
    """Store 60 games, one a day, that cycle through `GAME_FIELDS`."""
    games = [
        build_chesscom_game(n, "WWWLWDW"[n % 7], JANUARY + DAY * n, **GAME_FIELDS[n % 6])
        for n in range(60)
    ]
    streaks.import_games(write_test_file(format_ndjson(games)), PLAYER)
