"""State: the saved attributes that a call changes.

Which those are shows only by interpreting the call, and making one an input can open further branches.
So the program is specialized again until the `StatePlan` stops growing.
"""
