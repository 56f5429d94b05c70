// navigator.js - what ipp-navigator's pages gain from a script: the choice of theme, keys, trees that grow in
// place, and search in an export. Every page works without it.
'use strict';

(function () {
	const KEYS = [
		['j  k', 'Next and previous row'],
		['Enter', 'Open that row'],
		['→  ←', 'Open and close a branch of a tree'],
		['/', 'Search'],
		['c  s', 'Cumulative list, self list'],
		['h  u', 'Follow the hot path, down and up'],
		['t  f  g  l', 'Tree, flame graph, call graph, source lines'],
		['i', 'Invert a tree or flame graph'],
		['arrows  o', 'Move in a flame graph, open its function'],
		['[  ]', 'Previous and next page'],
		['n', 'Full names'],
		['d', 'Dark or light'],
		['?', 'These keys'],
	];
	const ROWS = 'main tbody tr, .tree .line:not(.heading)';

	/**
	 * @param {string} selector
	 * @param {ParentNode} [within]
	 * @returns {HTMLElement[]}
	 */
	function all(selector, within = document) {
		return Array.from(within.querySelectorAll(selector));
	}

	/**
	 * @param {Element} parent
	 * @param {string} tag
	 * @param {string} [text]
	 * @returns {HTMLElement}
	 */
	function append(parent, tag, text = '') {
		const element = parent.appendChild(document.createElement(tag));
		element.textContent = text;
		return element;
	}

	/**
	 * A browser may deny storage, above all to a page from a file.
	 * @param {string} [theme] to be stored
	 * @returns {string | null}
	 */
	function storedTheme(theme) {
		try {
			if (theme)
				localStorage.setItem('ipp-theme', theme);
			return localStorage.getItem('ipp-theme');
		} catch (denied) {
			return theme || null;
		}
	}

	/** @param {boolean} toggle */
	function applyTheme(toggle) {
		const sheet = /** @type {HTMLLinkElement} */ (document.getElementById('dark'));
		const theme = storedTheme(toggle ? (matchMedia(sheet.media).matches ? 'light' : 'dark') : undefined);
		if (theme)
			sheet.media = theme === 'dark' ? 'all' : 'not all';
	}

	function showKeys() {
		const dialog = /** @type {HTMLDialogElement} */ (append(document.body, 'dialog'));
		append(dialog, 'h2', 'Keys');
		const table = append(dialog, 'table');
		for (const cells of KEYS) {
			const row = append(table, 'tr');
			cells.forEach((text) => append(row, 'td', text));
		}
		dialog.addEventListener('click', () => dialog.close());
		dialog.addEventListener('close', () => dialog.remove());
		dialog.showModal();
	}

	/**
	 * Puts the branches that a "more" line leads to in its place.
	 * @param {Element} line
	 */
	async function grow(line) {
		const link = line.querySelector('a[href]');
		if (!(link instanceof HTMLAnchorElement) || line.hasAttribute('aria-busy'))
			return;
		line.setAttribute('aria-busy', 'true');
		try {
			const page = new DOMParser().parseFromString(await (await fetch(link.href)).text(), 'text/html');
			const branches = all('.tree > details > :not(summary)', page);
			if (!branches.length)
				throw new Error('no branches');
			// That page opened what is large beside its own top, which is small here.
			all('details[open]', page).forEach((details) => details.removeAttribute('open'));
			line.replaceWith(...branches);
		} catch (failure) {
			location.href = link.href;
		}
	}

	/** @param {HTMLElement} tree */
	function enlivenTree(tree) {
		tree.addEventListener('click', (event) => {
			const line = event.target instanceof HTMLAnchorElement && event.target.closest('.more');
			if (line && !event.ctrlKey && !event.metaKey) {
				event.preventDefault();
				grow(line);
			}
		});
		tree.addEventListener('toggle', (event) => {
			const details = event.target;
			if (details instanceof HTMLDetailsElement && details.open && details.children[1].matches('.more'))
				grow(details.children[1]);
		}, true);
	}

	/**
	 * @param {HTMLElement} row
	 * @returns {HTMLElement | undefined}
	 */
	function linkOf(row) {
		return all('.function[href]', row)[0] || all('a[href]', row)[0];
	}

	/**
	 * @param {HTMLElement} row
	 * @returns {boolean}
	 */
	function isOnShow(row) {
		const above = row.matches('summary') ? row.parentElement : row;
		return row.offsetParent !== null && !(above && above.parentElement && above.parentElement.closest('details:not([open])'));
	}

	/** @param {number} step 1 or -1 */
	function moveFocus(step) {
		const rows = all(ROWS).filter((row) => isOnShow(row) && (linkOf(row) || row.matches('summary')));
		let at = rows.findIndex((row) => row.contains(document.activeElement));
		if (at < 0)
			at = rows.findIndex((row) => row.matches('.calls .mainrow tr'));
		const next = rows[Math.max(0, at + step)];
		if (next)
			(linkOf(next) || next).focus();
	}

	/**
	 * @param {boolean} open
	 * @returns {boolean} whether the focus is on a branch
	 */
	function turnBranch(open) {
		const summary = document.activeElement && document.activeElement.closest('.tree summary');
		if (summary && summary.parentElement)
			summary.parentElement.toggleAttribute('open', open);
		return Boolean(summary);
	}

	/**
	 * @param {string} key
	 * @returns {boolean} whether it means something here
	 */
	function act(key) {
		if (key === 'ArrowRight' || key === 'ArrowLeft')
			return turnBranch(key === 'ArrowRight');
		const control = all('[aria-keyshortcuts]').find((element) => element.getAttribute('aria-keyshortcuts') === key);
		if (control)
			control.click();
		else if (key === 'j' || key === 'k')
			moveFocus(key === 'j' ? 1 : -1);
		else if (key === '/' && !document.getElementById('flame-search'))
			all('header [name=search]').forEach((box) => box.focus());
		else
			return false;
		return true;
	}

	/** @param {KeyboardEvent} event */
	function onKey(event) {
		const box = event.target;
		if (box instanceof HTMLInputElement && box.type === 'search') {
			if (event.key === 'Escape')
				box.blur();
		} else if (!event.ctrlKey && !event.metaKey && !event.altKey && !all('dialog').length && act(event.key)) {
			event.preventDefault();
		}
	}

	/** An export has no server to search, so its lists hide the rows that do not match. */
	function filterList() {
		const box = all('header [name=search]')[0];
		const lead = all('.lead p')[0];
		const rows = all('.list tbody tr');
		if (!(box instanceof HTMLInputElement) || !rows.length)
			return;
		const usual = lead.textContent;
		const filter = () => {
			const wanted = box.value.toLowerCase();
			for (const row of rows)
				row.hidden = !(all('.name', row)[0].textContent || '').toLowerCase().includes(wanted);
			const count = rows.filter((row) => !row.hidden).length;
			lead.textContent = wanted ? `${count} of the exported names contain “${box.value}”.` : usual;
		};
		box.value = new URLSearchParams(location.search).get('search') || '';
		box.addEventListener('input', filter);
		filter();
	}

	/**
	 * @param {string} text
	 * @param {string} title
	 * @param {string} key
	 * @param {() => void} action
	 */
	function addButton(text, title, key, action) {
		const button = append(all('header')[0], 'button', text);
		button.title = title;
		button.setAttribute('aria-label', title);
		button.setAttribute('aria-keyshortcuts', key);
		button.addEventListener('click', action);
	}

	applyTheme(false);
	document.addEventListener('DOMContentLoaded', () => {
		addButton('◐', 'Dark or light', 'd', () => applyTheme(true));
		addButton('?', 'Keys', '?', showKeys);
		all('.tree').forEach(enlivenTree);
		if (document.body.classList.contains('exported'))
			filterList();
		document.addEventListener('keydown', onKey);
	});
})();
