"""One model of the results of many players in many events."""
