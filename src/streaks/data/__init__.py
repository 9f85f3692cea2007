"""Tables of games, histories, their order and their gaps. No I/O."""
