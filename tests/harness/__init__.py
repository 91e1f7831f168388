"""Real servers, the Java client as an oracle, and ways to run howdah against them."""
