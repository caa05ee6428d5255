'use strict';

// Every page is whole as the server sends it. This keeps its live parts current.

const REFRESH_MILLIS = 2000;

/** While a form is on its way, a second press does nothing, and no refresh may take the browser elsewhere. */
let submitting = false;

/** Makes a node like another by the fewest changes, so that focus, selection and scrolling survive. */
function morph(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName) {
    shown.replaceWith(fresh);
  } else if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
  } else {
    for (const name of shown.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const {name, value} of fresh.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    const wanted = [...fresh.childNodes];
    [...shown.childNodes].forEach((child, i) => i < wanted.length ? morph(child, wanted[i]) : child.remove());
    shown.append(...wanted.slice(shown.childNodes.length));
  }
}

/** Gives each cell its column's heading, which a narrow window shows beside it. */
function labelCells(page) {
  for (const table of page.querySelectorAll('table:not(.grid):has(thead)')) {
    const headings = [...table.tHead.rows[0].cells].map(heading => heading.textContent);
    table.classList.add('labelled');
    for (const cell of table.querySelectorAll('tbody td:not(:first-child[colspan])')) {
      if (headings[cell.cellIndex]) cell.dataset.label = headings[cell.cellIndex];
    }
  }
}

async function refresh() {
  if (!document.hidden) {
    try {
      const response = await fetch(location.href, {headers: {'X-Live-Refresh': 'true'}, signal: AbortSignal.timeout(15000)});
      if (submitting) return setTimeout(refresh, REFRESH_MILLIS);
      if ([401, 403, 404].includes(response.status)) return location.reload();
      if (!response.ok) throw new Error(response.statusText);
      const page = new DOMParser().parseFromString(await response.text(), 'text/html');
      labelCells(page);
      for (const part of document.querySelectorAll('[data-live]')) {
        morph(part, page.getElementById(part.id));
      }
      document.getElementById('stale').hidden = true;
    } catch {
      document.getElementById('stale').hidden = false;
    }
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

document.addEventListener('submit', event => {
  if (event.target.method !== 'post') return;
  if (submitting) event.preventDefault();
  submitting = true;
});
// A load that the user stopped, or a page that Back brought up, can be used again.
addEventListener('pageshow', () => submitting = false);
globalThis.navigation?.addEventListener('navigateerror', () => submitting = false);

for (const input of document.querySelectorAll('[data-most-bytes]')) {
  input.addEventListener('change', () => input.setCustomValidity(
    input.files[0]?.size > input.dataset.mostBytes ? 'This file is too large. Compress it with gzip, or use ./cleave load.' : ''));
}

// A preview runs the values that it was made from, so it goes as soon as the form says something else.
for (const preview of document.querySelectorAll('[data-describes]')) {
  document.getElementById(preview.dataset.describes).addEventListener('input', () => preview.hidden = true);
}

labelCells(document);
if (document.querySelector('[data-live]')) setTimeout(refresh, REFRESH_MILLIS);
