// A list of any length, of which only the rows around the visible ones are in the document.
// The box keeps the focus and names its current row, so no drawing can lose the focus.

const ROWS_AT_ONCE = 240;
const MARGIN = 300; // In pixels: with fewer drawn beyond the view, the rows are drawn anew.

const byId = (id) => document.getElementById(id);

// Text from the model and from the address enters the page only as text nodes.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

class List {
  items = [];
  start = 0;
  cursor = 0;
  rowHeight = 30;

  // `draw(item, previous)` makes a row. `keys` holds what further keys do with the current item.
  constructor(id, { draw, choose, keys = {} }) {
    Object.assign(this, { box: byId(id), draw, choose, keys });
    this.box.tabIndex = 0;
    this.box.addEventListener("click", (event) => this.#click(event));
    this.box.addEventListener("keydown", (event) => this.#press(event));
    this.box.addEventListener("scroll", () => this.#follow());
  }

  // A list of another `subject` starts at its top. The item number `wanted` is brought into view.
  show(items, subject, wanted = -1) {
    const isNew = subject !== this.subject;
    const top = isNew ? 0 : this.box.scrollTop;
    Object.assign(this, { items, subject, cursor: isNew ? 0 : Math.min(this.cursor, items.length - 1) });
    this.box.hidden = !items.length;
    this.#drawFrom(isNew ? 0 : this.start);
    if (isNew && items.length > ROWS_AT_ONCE) {
      this.rowHeight = (this.#bottom() - this.box.firstChild.offsetTop) / ROWS_AT_ONCE || this.rowHeight;
      this.#reserveRoom();
    }
    this.box.scrollTop = top;
    if (wanted >= 0) this.moveTo(wanted, isNew || wanted !== this.cursor);
  }

  moveTo(index, isJump = false) {
    this.cursor = Math.max(Math.min(index, this.items.length - 1), 0);
    if (!this.#row(this.cursor)) this.#drawFrom(this.cursor - ROWS_AT_ONCE / 2);
    this.#markCursor();
    const { box } = this;
    const row = this.#row(this.cursor);
    if (!row) return;
    const room = Math.max(box.clientHeight - row.offsetHeight, 0);
    const offset = row.offsetTop - box.scrollTop;
    if (offset >= 0 && offset <= room) return;
    box.scrollTop = row.offsetTop - (isJump ? room / 2 : offset < 0 ? 0 : room);
  }

  #row(index) {
    return this.box.children[index - this.start];
  }

  #bottom() {
    return this.box.lastChild.offsetTop + this.box.lastChild.offsetHeight;
  }

  #drawFrom(start) {
    this.start = Math.max(Math.min(start, this.items.length - ROWS_AT_ONCE), 0);
    this.box.replaceChildren(...this.items.slice(this.start, this.start + ROWS_AT_ONCE).map((item, offset) => {
      const index = this.start + offset;
      const row = this.draw(item, this.items[index - 1]);
      row.id = `${this.box.id}-${index}`;
      if (!row.hasAttribute("role")) {
        describe(row, { role: "option", "aria-posinset": index + 1, "aria-setsize": this.items.length });
      }
      return row;
    }));
    this.#reserveRoom();
    this.#markCursor();
  }

  #reserveRoom() {
    const below = this.items.length - this.start - this.box.children.length;
    this.box.style.setProperty("--above", `${Math.round(this.start * this.rowHeight)}px`);
    this.box.style.setProperty("--below", `${Math.round(below * this.rowHeight)}px`);
  }

  #markCursor() {
    const row = this.#row(this.cursor);
    this.box.querySelector(".cursor")?.classList.remove("cursor");
    row?.classList.add("cursor");
    if (row) this.box.setAttribute("aria-activedescendant", row.id);
    else this.box.removeAttribute("aria-activedescendant");
  }

  // Draws the rows around the place that is scrolled to. The first one in view stays where it is.
  #follow() {
    const { box, start } = this;
    if (this.items.length <= ROWS_AT_ONCE) return;
    const [top, first, last] = [box.scrollTop, box.firstChild.offsetTop, this.#bottom()];
    const end = start + ROWS_AT_ONCE;
    const hasAbove = start === 0 || top - first > MARGIN;
    if (hasAbove && (end === this.items.length || last - top - box.clientHeight > MARGIN)) return;
    const isAtEnd = top + box.clientHeight >= box.scrollHeight - 1;
    const inView = top < first ? -1 : [...box.children].findIndex((row) => row.offsetTop + row.offsetHeight > top);
    const estimate = Math.floor(top < first ? top / this.rowHeight : end + (top - last) / this.rowHeight);
    const index = inView < 0 ? Math.min(estimate, this.items.length - 1) : start + inView;
    const offset = inView < 0 ? 0 : top - this.#row(index).offsetTop;
    this.#drawFrom(index - ROWS_AT_ONCE / 4);
    box.scrollTop = isAtEnd ? box.scrollHeight : this.#row(index).offsetTop + offset;
  }

  #click(event) {
    const offset = [...this.box.children].findIndex((row) => row.contains(event.target));
    const selection = getSelection();
    if (offset < 0 || (!selection.isCollapsed && this.box.contains(selection.anchorNode))) return;
    this.cursor = this.start + offset;
    this.#markCursor();
    this.choose(this.items[this.cursor], event.target);
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const page = Math.max(Math.floor(this.box.clientHeight / (this.#row(this.cursor)?.offsetHeight ?? 30)) - 1, 1);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    const action = { Enter: this.choose, " ": this.choose, ...this.keys }[event.key];
    if (event.key in moves) this.moveTo(this.cursor + moves[event.key]);
    else if (action) action(this.items[this.cursor], this.box);
    else return;
    event.preventDefault();
  }
}

function describe(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const selectedIf = (isSelected, row) => describe(row, { "aria-selected": Boolean(isSelected) });
