"""Random TorchScript programs that mix views, writes, branches and loops."""

import random

RUNS = [
    (True, True, 0, 4),
    (True, False, 3, 3),
    (False, True, 2, 5),
    (False, False, 1, 4),
    (True, False, 1, 1),
    (False, True, 1, 0),
]
MATRIX_VIEWS = [
    "{m}",
    "{m}.t()",
    "{m}.detach()",
    "{m}.contiguous()",
    "{m}.reshape(-1).view(n, n)",
    "{m}.unsqueeze(0).permute(2, 0, 1).squeeze(1)",
    "{m}.to(torch.float32)",
    "torch.dropout({m}, 0.5, False)",
    "({m} if {c} else {other})",
    "[{m}, {other}][{k} % 2]",
]
VECTOR_VIEWS = [
    "{v}",
    "{m}[{k}]",
    "{m}[:, {k}]",
    "{m}.diagonal()",
    "{m}.narrow(1, 1, 1).squeeze(1)",
    "{m}.flatten()[:n]",
]
PARTS = [
    "{m}",
    "{v}",
    "{m}[1:]",
    "{m}[:, ::2]",
    "{v}[:-1]",
    "{m}.split([1, n - 1], 1)[1]",
    "{v}.unfold(0, 2, 2)",
]
WRITES = [
    "{part}.add_({number})",
    "{part}.mul_(-0.5)",
    "{part}.fill_({number})",
    "{part}.clamp_(-0.5, 0.75)",
    "{m}[{k}] = {v} * 0.5",
    "{m}.add_({other}.sin())",
    "{v}.copy_({m}.mean(0))",
    "{m}[{other} > 0.1234] = {number}",
    "{m}[{k}, 1] += {number}",
    "torch.add({other}.cos(), 1.0, out={m})",
]
COMPUTED = [
    "{m} = {other}.cos() + {v}",
    "{v} = {m}.sum(1) * 0.25",
    "{m} = {other}.clone()",
    "a, b = b, a",
]
VOCABULARIES = {
    "plain": (MATRIX_VIEWS, VECTOR_VIEWS, PARTS, WRITES, COMPUTED),
    "overlapping": (
        [
            *MATRIX_VIEWS[:5],
            "({m} if {c} else {other})",
            "{v}.expand(n, n)",
            "{v}.unsqueeze(1).expand(-1, n)",
            "{v}.repeat(2).unfold(0, n, 1)[:n]",
            "{m}.as_strided([n, n], [1, n])",
            "{m}.as_strided([n, n], [1, 1])",
            "torch.broadcast_tensors({v}, {m})[0]",
        ],
        [*VECTOR_VIEWS, "{m}[:1].expand(n, n)[:, {k}]", "{m}.as_strided([n], [1], n - 1)"],
        [*PARTS, "{m}[{k}]", "{m}[:, {k}]", "{v}.unfold(0, 2, 1)", "{v}.unfold(0, 2, 1)[{k}]"],
        [
            *WRITES[:5],
            "{part}.zero_()",
            "{m}.masked_fill_({other} > 0.1234, {number})",
            "{m}[{other} > 0.1234] = {number}",
            "{m}.index_fill_(0, torch.tensor([0]), {number})",
            "{m}.add_({other})",
            "{m}[{k}] = {v}",
            "{m}[:, {j}] += {other}[:, {k}]",
            "{m}[:, :-1] = {other}[:, 1:]",
            "{m}[:, 1:] -= {other}[:, :-1]",
            "{m}[:, 1:] -= {other}[:, :1]",
            "{m}[:, -2:] = {other}[:, :2]",
            "{m}[:, : n // 2] *= {other}[:, n - n // 2 :]",
            "{m}.sub_({other}[:, {k}].unsqueeze(1))",
            "{m}.copy_({other}[:, {k}].unsqueeze(1))",
            "torch.cumsum({other}, 0, out={m})",
            "torch.mm({other}.sin(), {other}.cos() * 0.25, out={m})",
        ],
        [*COMPUTED, "{m} = {other} * 0.5", "{v} = {m}.mean(0)"],
    ),
    "transposed": (
        [*MATRIX_VIEWS, "{m}.contiguous()", "{m}.t().contiguous()", "{m}.flatten().view(n, n)"],
        [*VECTOR_VIEWS, "{m}[:, {k}].contiguous()", "{m}.t().ravel()[:n]"],
        [*PARTS, "{m}.reshape(-1)", "{m}.contiguous()"],
        WRITES,
        [
            *COMPUTED,
            "{m} = {other}.t().sin()",
            "{m} = {other}.t() * 0.5 + {m}.cos()",
            "{m} = {v} - {other}.t()",
            "{m} = {other}.t().clone()",
            "{m} = {other}.t().sort(0)[0]",
            "{m} = {other}.flip(0)",
            "{m} = torch.rot90({other})",
            "{m} = {other}.t().softmax(0)",
            "{m} = torch.cat([{other}.t()[:1], {m}[1:]])",
            "{m} = torch.zeros_like({other}.t())",
            "{m} = {other}.t().double().float()",
            "{m} = torch.einsum('ij->ji', {other})",
            "{m} = torch.quantile({other}, torch.linspace(0, 1, n), 1)",
        ],
    ),
}


class Generator:
    def __init__(self, seed, vocabulary):
        self.random = random.Random(seed)
        self.matrices, self.vectors, self.parts, self.writes, self.computed = VOCABULARIES[vocabulary]
        self.counters = []

    def fill(self, template):
        pick = self.random.choice
        template = template.replace("{part}", pick(self.parts))
        conditions = ["p", "q", "not p", "n > 3", *(f"{counter} == 1" for counter in self.counters)]
        return template.format(
            m=pick("abc"),
            other=pick("abc"),
            v=pick("uv"),
            c=pick(conditions),
            k=pick(["0", "1", "-1", *self.counters]),
            j=pick(["0", "1", "-1", *self.counters]) if "{j}" in template else "",
            number=pick(["0.25", "-1.0", "2"]),
        )

    def statement(self, depth):
        pick, roll = self.random.choice, self.random.random()
        if roll < 0.4:
            return [self.fill(pick(self.writes))]
        if roll < 0.55:
            return [self.fill(f"{pick('abc')} = {pick(self.matrices)}")]
        if roll < 0.67:
            return [self.fill(f"{pick('uv')} = {pick(self.vectors)}")]
        if roll < 0.77 or depth == 2:
            return [self.fill(pick(self.computed))]
        if roll < 0.89:
            return [self.fill("if {c}:"), *self.block(depth + 1), "else:", *self.block(depth + 1)]
        counter = f"i{depth}"
        self.counters.append(counter)
        body = self.block(depth + 1)
        if self.random.random() < 0.3:
            body = [self.fill("    if {c}:"), f"        {pick(['break', 'continue'])}", *body]
        self.counters.pop()
        return [f"for {counter} in range({pick(['2', 'trips', 'trips'])}):", *body]

    def block(self, depth):
        count = self.random.randint(1, 3) if depth else self.random.randint(3, 7)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth)]

    def program(self):
        results = ", ".join(self.random.sample("abcuv", self.random.randint(1, 4)))
        return "\n".join(
            [
                "def forward(x, p: bool, q: bool, trips: int):",
                "    n = x.size(0)",
                "    a, b, c, u, v = x.sin(), x * 0.5, x.cos(), x.sum(0), x.mean(1)",
                *self.block(0),
                f"    return {results}\n",
            ]
        )
