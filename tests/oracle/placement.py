"""Write one step into a draft: which rows it learns from, and how the code spells that."""

from string import Template

from tests.oracle.draft import Part


def place(draft, step, careful):
    """A careful author learns from the training table. Others may also use any other rows."""
    reference = _choose_reference(draft, step, careful)
    if reference is None:
        spellings = [_each_inline, _each_by_helper, _each_by_lambda]
        if step.estimator:
            spellings += [_each_by_fit_transform] * 3
        if step.writes:
            spellings.append(_each_in_loop)
    else:
        spellings = [_variables, _state_in_dict, _closure, _helper_pair, _own_class]
        if step.estimator:
            spellings += [_estimator_object] * 3
    spelling = draft.pick(*spellings)
    draft.traits.append(spelling.__name__.strip("_").replace("_", " "))
    spelling(draft, step, reference)
    draft.x_type = step.returns or draft.x_type
    draft.parent = None


def _choose_reference(draft, step, careful):
    """The table that the step learns from, or None where each table learns from itself."""
    train, *others = draft.parts
    options = ["train"] * 3 if step.state else ["each"]
    has_labels = not step.needs_labels or all(part.labelled for part in others)
    if step.state and has_labels and not (careful and step.learns and others):
        options += ["each"] * 2
        if others and not step.only_after_splits:
            options += ["stack"] + ["parent"] * 2 * (draft.parent is not None)
    option = draft.pick(*options)
    kind = "fitted" if step.learns else "stateless"
    draft.traits.append(f"{step.name}: {kind} on {option if others else 'the only table'}")
    if option == "stack":
        x = _joined(draft, draft.x_type, [part.x for part in draft.parts])
        y = step.takes_labels and _joined(draft, draft.y_type, [part.y for part in draft.parts])
        return Part("all", x, y or None)
    return {"train": train, "parent": draft.parent, "each": None}[option]


def _joined(draft, container, names):
    listed = ", ".join(names)
    if container == "frame":
        return draft.assign("joined", f"pd.concat([{listed}], ignore_index=True)")
    return draft.assign("joined", f"np.concatenate([{listed}])")


def _fill(template, part, state=()):
    return Template(template).substitute(dict(state), d=part.x, y=part.y)


def _learned(step, part):
    return {name: _fill(expression, part) for name, expression in step.state}


def _arguments(step, part):
    return f"{part.x}, {part.y}" if step.takes_labels else part.x


def _parameters(draft):
    """A helper's own names for a table and its labels."""
    return Part("all", draft.name("data"), draft.name("labels"))


def _store(draft, step, part, expression):
    if step.writes:
        draft.write(f"{part.x}[{step.writes}] = {expression}")
    else:
        _rebind(draft, part, expression)


def _rebind(draft, part, expression):
    if draft.chance(0.5):
        draft.write(f"{part.x} = {expression}")
    else:
        part.x = draft.assign("X", expression, part.role)


def _helper_body(step, data, expression):
    if not step.writes:
        return [f"return {expression}"]
    copy = f"{data.x} = {data.x}.copy()"
    return [copy, f"{data.x}[{step.writes}] = {expression}", f"return {data.x}"]


def _indented(lines, levels=1):
    return ["    " * levels + line for line in lines]


def _as_variables(draft, step, part):
    """The statements that learn the state, and the names that then hold it."""
    learned = _learned(step, part)
    names = {key: draft.name(key) for key in learned}
    return [f"{names[key]} = {expression}" for key, expression in learned.items()], names


def _apply_to_parts(draft, step, state):
    if step.writes and len(draft.parts) > 1 and draft.chance(0.3):
        each = _open_loop(draft)
        draft.write(f"    {each.x}[{step.writes}] = {_fill(step.apply, each, state)}")
        return
    for part in draft.parts:
        _store(draft, step, part, _fill(step.apply, part, state))


def _open_loop(draft):
    each = Part("all", draft.name("frame"))
    draft.write(f"for {each.x} in [{', '.join(part.x for part in draft.parts)}]:")
    return each


def _each_inline(draft, step, _):
    for part in draft.parts:
        _store(draft, step, part, _fill(step.apply, part, _learned(step, part)))


def _each_in_loop(draft, step, _):
    each = _open_loop(draft)
    lines, state = _as_variables(draft, step, each)
    lines.append(f"{each.x}[{step.writes}] = {_fill(step.apply, each, state)}")
    draft.write(*_indented(lines))


def _each_by_helper(draft, step, _):
    helper, data = draft.name("prepare"), _parameters(draft)
    lines, state = _as_variables(draft, step, data)
    lines += _helper_body(step, data, _fill(step.apply, data, state))
    draft.define(f"def {helper}({_arguments(step, data)}):", *_indented(lines))
    for part in draft.parts:
        piped = draft.x_type == "frame" and not step.takes_labels and draft.chance(0.2)
        call = f"{part.x}.pipe({helper})" if piped else f"{helper}({_arguments(step, part)})"
        _rebind(draft, part, call)


def _each_by_lambda(draft, step, _):
    data = _parameters(draft)
    body = _fill(step.apply, data, _learned(step, data))
    function = draft.assign("convert", f"lambda {_arguments(step, data)}: {body}")
    for part in draft.parts:
        _store(draft, step, part, f"{function}({_arguments(step, part)})")


def _each_by_fit_transform(draft, step, _):
    shared = draft.chance(0.5) and draft.assign("step", step.estimator)
    for part in draft.parts:
        estimator = shared or draft.assign("step", step.estimator, part.role)
        _store(draft, step, part, f"{estimator}.fit_transform({_fill(step.reads, part)})")


def _variables(draft, step, reference):
    if draft.chance(0.3):
        reference = Part("all", draft.assign("reference", reference.x), reference.y)
    lines, state = _as_variables(draft, step, reference)
    draft.write(*lines)
    _apply_to_parts(draft, step, state)


def _state_in_dict(draft, step, reference):
    learned = _learned(step, reference)
    entries = ", ".join(f'"{key}": {expression}' for key, expression in learned.items())
    table = draft.assign("fitted", "{" + entries + "}")
    _apply_to_parts(draft, step, {key: f'{table}["{key}"]' for key in learned})


def _closure(draft, step, reference):
    factory, source, data = draft.name("build"), _parameters(draft), _parameters(draft)
    lines, state = _as_variables(draft, step, source)
    lines.append(f"return lambda {data.x}: {_fill(step.apply, data, state)}")
    draft.define(f"def {factory}({_arguments(step, source)}):", *_indented(lines))
    function = draft.assign("convert", f"{factory}({_arguments(step, reference)})")
    for part in draft.parts:
        _store(draft, step, part, f"{function}({part.x})")


def _helper_pair(draft, step, reference):
    learn, use, data = draft.name("learn"), draft.name("use"), _parameters(draft)
    lines, state = _as_variables(draft, step, data)
    held = ", ".join(state.values())
    draft.define(f"def {learn}({_arguments(step, data)}):", *_indented([*lines, f"return {held}"]))
    body = _helper_body(step, data, _fill(step.apply, data, state))
    draft.define(f"def {use}({data.x}, {held}):", *_indented(body))
    result = draft.assign("fitted", f"{learn}({_arguments(step, reference)})")
    for part in draft.parts:
        _rebind(draft, part, f"{use}({part.x}, {'*' * (len(state) > 1)}{result})")


def _own_class(draft, step, reference):
    name, data = draft.name("Preparer"), _parameters(draft)
    learn, use = draft.pick(("fit", "transform"), ("study", "convert"))
    learned = _learned(step, data)
    state = {key: f"self.{key}_" for key in learned}
    stores = [f"{state[key]} = {expression}" for key, expression in learned.items()]
    draft.define(
        f"class {name}:",
        f"    def {learn}(self, {_arguments(step, data)}):",
        *_indented([*stores, "return self"], 2),
        f"    def {use}(self, {data.x}):",
        *_indented(_helper_body(step, data, _fill(step.apply, data, state)), 2),
    )
    instance = draft.assign("preparer", f"{name}().{learn}({_arguments(step, reference)})")
    for part in draft.parts:
        _rebind(draft, part, f"{instance}.{use}({part.x})")


def _estimator_object(draft, step, reference):
    estimator = draft.assign("step", step.estimator)
    arguments, remaining = _fill(step.reads, reference), draft.parts
    if reference is draft.parts[0] and draft.chance(0.7):
        _store(draft, step, reference, f"{estimator}.fit_transform({arguments})")
        remaining = draft.parts[1:]
    else:
        draft.write(f"{estimator}.fit({arguments})")
    if draft.chance(0.15):
        estimator = draft.assign("same", estimator)
    for part in remaining:
        _store(draft, step, part, _fill(step.apply, part, {"step": estimator}))
