"""The rivals' settings that scored best on each benchmark's validation split."""

from nextpp.analysis.rivals.record import RivalSettings

# The best of two or three trials, of 6 to 18 seconds, on both. AttNHP is too slow to learn in time at a larger size.
_ON_BOTH = {
    "RMTPP": RivalSettings("RMTPP", learning_rate=1e-2),
    "SAHP": RivalSettings("SAHP", learning_rate=1e-2),
    "AttNHP": RivalSettings("AttNHP", learning_rate=3e-2, hidden_size=16, layers=1, batch_size=16),
}
# The winners of `python -m benchmarks.race`, with trials capped at 20 to 45 seconds on one thread.
TUNED = {
    "earthquake": {
        "IFTPP": RivalSettings("IFTPP", learning_rate=3e-2, hidden_size=32, components=32),
        "NHP": RivalSettings("NHP", learning_rate=3e-2, hidden_size=64),
        "THP": RivalSettings("THP", learning_rate=3e-3, hidden_size=32),
        "ODETPP": RivalSettings("ODETPP", learning_rate=1e-2, hidden_size=32),
        "S2P2": RivalSettings("S2P2", learning_rate=1e-2, hidden_size=32),
        **_ON_BOTH,
    },
    "taxi": {
        "IFTPP": RivalSettings("IFTPP", learning_rate=3e-3, hidden_size=32, components=32),
        "NHP": RivalSettings("NHP", learning_rate=3e-2, hidden_size=64),
        "THP": RivalSettings("THP", learning_rate=1e-2, hidden_size=32),
        "ODETPP": RivalSettings("ODETPP", learning_rate=3e-2, hidden_size=32),
        "S2P2": RivalSettings("S2P2", learning_rate=3e-2, hidden_size=64),
        **_ON_BOTH,
    },
}
