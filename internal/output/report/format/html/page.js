"use strict";
document.documentElement.classList.add("js");

const collator = new Intl.Collator("en", { numeric: true });

// List searches, sorts and pages a table in which each item is a tbody.
class List {
  constructor(section) {
    this.table = section.querySelector("table");
    this.items = [...this.table.tBodies];
    this.noun = section.dataset.noun;
    this.pageSize = section.id === "inventory" ? 100 : 25;
    this.search = section.querySelector("input");
    this.filters = [...section.querySelectorAll("select")];
    this.status = section.querySelector("[role=status]");
    this.more = section.querySelector(".more");
    this.texts = new Map();

    section.querySelector(".tools").addEventListener("input", () => this.filter());
    this.more.addEventListener("click", () => {
      const next = this.matches[this.limit];
      this.show(this.limit + 4 * this.pageSize);
      (next.querySelector("button") ?? this.more).focus();
    });
    for (const header of this.table.tHead.rows[0].cells) {
      const button = document.createElement("button");
      button.append(...header.childNodes);
      button.addEventListener("click", () => this.sort(header));
      header.append(button);
    }
    this.filter();
  }

  text(item) {
    if (!this.texts.has(item)) this.texts.set(item, item.textContent.toLowerCase());
    return this.texts.get(item);
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = this.filters.filter((select) => select.value);
    this.matches = this.items.filter((item) => {
      const match = chosen.every((select) => item.dataset[select.name].split(", ").includes(select.value))
        && words.every((word) => this.text(item).includes(word));
      item.classList.toggle("filtered", !match);
      return match;
    });
    this.show(this.pageSize);
  }

  clear() {
    for (const control of [this.search, ...this.filters]) control.value = "";
  }

  show(limit) {
    this.limit = limit;
    const shown = new Set(this.matches.slice(0, limit));
    for (const item of this.items) item.classList.toggle("shown", shown.has(item));
    this.arrange(shown);
    const total = `${this.items.length.toLocaleString("en")} ${this.noun}${this.items.length === 1 ? "" : "s"}`;
    const paging = document.createElement("span");
    paging.className = "on-screen";
    paging.textContent = shown.size < this.matches.length ? `, the first ${shown.size} shown` : "";
    this.status.replaceChildren(this.matches.length < this.items.length ? `${this.matches.length.toLocaleString("en")} of ${total} match` : total, paging);
    this.more.hidden = shown.size === this.matches.length;
  }

  sort(header) {
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const keys = new Map(this.items.map((item) => {
      const cell = item.rows[0].cells[header.cellIndex];
      return [item, cell.dataset.sort ?? cell.textContent];
    }));
    this.items.sort((a, b) => collator.compare(keys.get(a), keys.get(b)) * (ascending ? 1 : -1));
    this.sorted = true;
    this.filter();
  }

  // Moving thousands of rows is slow, so only those in view are put in order.
  arrange(items) {
    if (this.sorted) for (const item of items) this.table.append(item);
  }

  // A linked item may be far down the list: it is shown without paging in all before it.
  reveal(item) {
    if (item.classList.contains("filtered")) {
      this.clear();
      this.filter();
    }
    if (!item.classList.contains("shown")) this.arrange([item]);
    item.classList.add("shown");
  }
}

function fold(item, open) {
  item.classList.toggle("open", open);
  item.querySelector(".fold").setAttribute("aria-expanded", open);
}

function start() {
  const lists = new Map([...document.querySelectorAll(".list:has(table)")].map((section) => [section.id, new List(section)]));
  const inventory = lists.get("inventory");

  const reveal = (hash) => {
    const item = hash.startsWith("#skill-") && document.getElementById(hash.slice(1));
    if (!item) return;
    inventory.reveal(item);
    fold(item, true);
    item.scrollIntoView();
    item.querySelector(".fold").focus();
  };

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a, button");
    if (target?.matches(".fold")) {
      const item = target.closest("tbody");
      fold(item, !item.classList.contains("open"));
    } else if (target?.matches(".expand")) {
      const open = target.getAttribute("aria-pressed") !== "true";
      target.setAttribute("aria-pressed", open);
      for (const item of inventory.items) fold(item, open);
    } else if (target?.dataset.rule) {
      inventory.clear();
      inventory.filters.find((select) => select.name === "rules").value = target.dataset.rule;
      inventory.filter();
    } else if (target?.hash === location.hash) {
      reveal(target.hash);
    }
  });
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    openedForPrint = [...document.querySelectorAll(".framework:not([open]), .notices:not([open])")];
    for (const details of openedForPrint) details.open = true;
    for (const list of lists.values()) list.arrange(list.matches);
  });
  addEventListener("afterprint", () => {
    for (const details of openedForPrint) details.open = false;
  });
}

document.addEventListener("DOMContentLoaded", start);
