"use strict";
document.documentElement.classList.add("js");

const collator = new Intl.Collator("en", { numeric: true });

// List searches, sorts and pages a table in which each item is a tbody.
class List {
  constructor(section) {
    this.section = section;
    this.table = section.querySelector("table");
    this.items = [...this.table.tBodies];
    this.noun = section.dataset.noun;
    this.pageSize = section.id === "inventory" ? 100 : 25;
    this.search = section.querySelector("input");
    this.controls = [...section.querySelectorAll(".tools [name]")];
    this.status = section.querySelector("[role=status]");
    this.more = section.querySelector(".more");
    this.texts = new Map();

    section.querySelector(".tools").addEventListener("input", () => {
      this.filter();
      this.remember();
    });
    this.more.addEventListener("click", () => {
      const next = this.matches[this.limit];
      this.show(this.limit + 4 * this.pageSize);
      (next.querySelector("button") ?? this.more).focus();
    });
    for (const header of this.table.tHead.rows[0].cells) {
      const button = document.createElement("button");
      button.textContent = header.textContent;
      button.addEventListener("click", () => this.sort(header));
      // A browser repeats headings on each printed page only if they hold no button.
      const printed = document.createElement("span");
      printed.className = "in-print";
      printed.append(...header.childNodes);
      header.append(button, printed);
    }
  }

  // The address holds the filters, so that Back, a reload and a copied link all show the same rows.
  remember() {
    const query = new URLSearchParams(this.controls.filter((control) => control.value).map((control) => [control.name, control.value]));
    history.replaceState(null, "", `#${this.section.id}${query.size ? "?" : ""}${query}`);
  }

  restore(query) {
    for (const control of this.controls) {
      control.value = query.get(control.name) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    this.filter();
  }

  // Cells are kept apart, so that no word runs from one into the next.
  text(item) {
    if (!this.texts.has(item)) {
      const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT), parts = [];
      while (walker.nextNode()) parts.push(walker.currentNode.data);
      this.texts.set(item, parts.join(" ").toLowerCase());
    }
    return this.texts.get(item);
  }

  // narrow returns the test of the controls other than the search. It may take words out of the search.
  narrow() {
    return () => true;
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean), chosen = this.narrow(words);
    const exact = [], others = [];
    for (const item of this.items) {
      const match = chosen(item) && words.every((word) => this.text(item).includes(word));
      item.classList.toggle("filtered", !match);
      if (match) (words.includes(item.rows[0].cells[0].firstChild?.textContent.toLowerCase()) ? exact : others).push(item);
    }
    this.matches = exact.concat(others);
    this.moved ||= exact.length > 0;
    this.show(this.pageSize);
    this.unfold(words);
  }

  // unfold opens the lists of places in which the search found something that their summaries do not show.
  unfold(words) {
    for (const details of this.unfolded ?? []) details.open = false;
    this.unfolded = words.length ? [...this.table.querySelectorAll(".shown .places:not([open])")].filter((details) =>
      words.some((word) => !details.firstChild.textContent.toLowerCase().includes(word) && details.lastChild.textContent.toLowerCase().includes(word))) : [];
    for (const details of this.unfolded) details.open = true;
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
    this.status.replaceChildren(this.matches.length < this.items.length ? `${this.matches.length.toLocaleString("en")} of ${total} match` : total, this.where ?? "", paging);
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
    this.moved = true;
    this.filter();
  }

  // Moving thousands of rows is slow, so only those in view are put in order.
  arrange(items) {
    if (this.moved) for (const item of items) this.table.append(item);
  }

  // A linked item may be far down the list: it is shown without paging in all before it.
  reveal(item) {
    if (item.classList.contains("filtered")) this.restore(new URLSearchParams());
    if (!item.classList.contains("shown")) this.arrange([item]);
    item.classList.add("shown");
  }
}

const verdicts = { deny: "Denied", warn: "Warning", allow: "Allowed" };

// Inventory's rows each hold variants, the worst first: the copies that were judged alike, and their hosts.
class Inventory extends List {
  constructor(section) {
    super(section);
    this.variants = new Map(this.items.map((item) => [item, [...item.querySelectorAll(".variant")]]));
    this.heads = new Map();
  }

  narrow(words) {
    const { host, verdict, tier, rule, control } = Object.fromEntries(this.controls.map((one) => [one.name, one]));
    let chosen = host?.value && host.selectedOptions[0];
    // A host's whole name in the search chooses that host, unless a skill has that id too.
    if (host && !chosen && words.length) {
      chosen = [...host.options].find((option) => words.includes(option.value.toLowerCase()));
      const name = chosen?.value.toLowerCase();
      if (chosen && [...this.variants.values()].flat().some((variant) => variant.dataset.id.toLowerCase() === name)) chosen = undefined;
      if (chosen) words.splice(words.indexOf(name), 1);
    }
    this.where = chosen ? `, as judged on ${chosen.value}` : "";
    const number = chosen && ` ${chosen.index - 1} `;
    const wanted = [
      rule.value && ["failed", "warned", "waived"].map((outcome) => `${outcome}:${rule.value}`),
      control.value && control.selectedOptions[0].dataset.findings.split(" "),
    ].filter(Boolean);
    return (item) => {
      const all = this.variants.get(item), seen = all.filter((variant) => !chosen || ` ${variant.dataset.hosts} `.includes(number));
      if (!seen.length) return false;
      for (const variant of all) variant.hidden = !seen.includes(variant);
      this.lead(item, seen[0]);
      return [verdict, tier].every((select) => !select.value || seen[0].dataset[select.name] === select.value)
        && wanted.every((keys) => seen.some((variant) => variant.dataset.findings.split(" ").some((key) => keys.includes(key))));
    };
  }

  // lead has a row speak for one of its variants.
  lead(item, variant) {
    if ((this.heads.get(item) ?? this.variants.get(item)[0]) === variant) return;
    this.text(item);
    this.heads.set(item, variant);
    const [id, verdict, tier, review, objecting] = item.rows[0].cells, data = variant.dataset;
    id.firstChild.textContent = data.id;
    verdict.dataset.sort = Object.keys(verdicts).indexOf(data.verdict);
    verdict.firstChild.className = `badge ${data.verdict}`;
    verdict.firstChild.textContent = verdicts[data.verdict];
    [tier.textContent, review.textContent, objecting.textContent] = [data.tier, data.review, data.objecting];
  }
}

function fold(item, open) {
  item.classList.toggle("open", open);
  item.querySelector(".fold").setAttribute("aria-expanded", open);
}

// On a narrow screen a row becomes a card, in which each cell needs its column's name.
function labelCells(table) {
  const names = [...table.tHead.rows[0].cells].map((header) => header.textContent);
  for (const row of table.querySelectorAll(":scope > tbody > tr:not(.evidence)")) {
    for (const cell of row.cells) cell.dataset.label = names[cell.cellIndex];
  }
}

function start() {
  document.querySelectorAll("table").forEach(labelCells);
  const lists = new Map([...document.querySelectorAll(".list:has(table)")].map((section) => [section.id, new (section.id === "inventory" ? Inventory : List)(section)]));
  const inventory = lists.get("inventory");

  const follow = (anew) => {
    const [id, query] = location.hash.slice(1).split("?"), target = document.getElementById(id);
    for (const [name, list] of lists) {
      if (name === id || anew || !id) list.restore(new URLSearchParams(name === id ? query : ""));
    }
    if (query) target?.scrollIntoView();
    if (!target || !id.startsWith("skill-")) return;
    // The link was about the row's worst decision, which a chosen host may not share.
    if (inventory.where) inventory.restore(new URLSearchParams());
    inventory.reveal(target);
    fold(target, true);
    target.scrollIntoView();
    target.querySelector(".fold").focus();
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
    } else if (target?.hash === location.hash) {
      follow(false);
    }
  });
  addEventListener("hashchange", () => follow(false));
  follow(true);

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    openedForPrint = [...document.querySelectorAll(":is(.framework, .notices, .places):not([open])")];
    for (const details of openedForPrint) details.open = true;
    for (const list of lists.values()) list.arrange(list.matches);
  });
  addEventListener("afterprint", () => {
    for (const details of openedForPrint) details.open = false;
  });
}

document.addEventListener("DOMContentLoaded", start);
