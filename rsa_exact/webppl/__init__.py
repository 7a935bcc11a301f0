"""An exact interpreter for finite WebPPL: syntax -> compiler -> machine, with its library -> program."""
