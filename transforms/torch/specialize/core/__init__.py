"""The abstract interpreter itself. Each part knows only those before it.

values       what is computed with
heap         lists, dicts and objects, whose writes a branch can take back
emitter      the new program, in which each op is typed as it is added
assumptions  what the branches around an op say about its operands
join, holes  what values have in common where control flow meets, and the ops that carry the rest
builder      what handlers emit with: ops on any values, branches and checks
interpreter  runs the old program, each op through its entry in the `table` of handlers
"""
