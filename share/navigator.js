// navigator.js - what ipp-navigator's pages gain from a script: the choice of theme, keys, trees that grow in
// place, search in an export, news of a running job, and a memory of what the reader has opened. Every page
// works without it.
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
		['[  ]', 'Previous and next page, or depth of the timeline'],
		['z', 'Zoom the timeline to its range, and back'],
		['r', 'Show a running job’s newer data'],
		['n', 'Full names'],
		['d', 'Dark or light'],
		['?', 'These keys'],
	];
	const NEWS_INTERVAL_MS = 2000;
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
	 * A choice that holds for all pages. A browser may deny storage, above all to a page from a file.
	 * @param {'localStorage' | 'sessionStorage'} storage for good, or for this tab
	 * @param {string} key
	 * @param {string} [value] to be stored
	 * @returns {string | null}
	 */
	function stored(storage, key, value) {
		try {
			if (value)
				window[storage].setItem(key, value);
			return window[storage].getItem(key);
		} catch (denied) {
			return value || null;
		}
	}

	/**
	 * What the reader has done on one page is kept in its entry of the history, which outlasts a reload and Back.
	 * @param {string} key
	 * @param {unknown} value
	 */
	function remember(key, value) {
		try {
			history.replaceState({ ...history.state, [key]: value }, '');
		} catch (denied) {
			// Browsers limit the rate of such changes. The next one stores the whole value again.
		}
	}

	/**
	 * @param {string} key
	 * @returns {any}
	 */
	function recall(key) {
		return history.state ? history.state[key] : undefined;
	}

	/**
	 * @param {string} id of a checkbox
	 * @param {() => boolean} read
	 * @param {(isOn: boolean) => void} write
	 */
	function keepSwitch(id, read, write) {
		const box = document.getElementById(id);
		if (!(box instanceof HTMLInputElement))
			return;
		const apply = () => {
			box.checked = read();
		};
		apply();
		window.addEventListener('pageshow', apply);
		box.addEventListener('change', () => write(box.checked));
	}

	/** @param {boolean} toggle */
	function applyTheme(toggle) {
		const sheet = /** @type {HTMLLinkElement} */ (document.getElementById('dark'));
		const theme = stored('localStorage', 'ipp-theme', toggle ? (matchMedia(sheet.media).matches ? 'light' : 'dark') : undefined);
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
	 * Puts the branches that the link of a "more" line leads to in the place of that line.
	 * @param {HTMLAnchorElement} link
	 * @returns {Promise<boolean>} whether that worked
	 */
	async function grow(link) {
		const line = /** @type {Element} */ (link.closest('.more'));
		line.setAttribute('aria-busy', 'true');
		try {
			const page = new DOMParser().parseFromString(await (await fetch(link.href)).text(), 'text/html');
			const branches = all('.tree > details > :not(summary)', page);
			// That page opened what is large beside its own top, which is small here.
			all('details[open]', page).forEach((details) => details.removeAttribute('open'));
			if (branches.length)
				line.replaceWith(...branches);
			return branches.length > 0;
		} catch (failure) {
			return false;
		} finally {
			line.removeAttribute('aria-busy');
		}
	}

	/**
	 * @param {HTMLElement} details
	 * @returns {string} the ranks of the functions on the way to this branch
	 */
	function pathOf(details) {
		const above = details.parentElement;
		return (above && above.matches('details') ? pathOf(above) + '.' : '') + details.dataset.rank;
	}

	/**
	 * Fetches and opens the branches as the reader had left them.
	 * @param {HTMLElement} tree
	 * @param {{grown: string[], open: string[]}} state
	 */
	async function restoreTree(tree, state) {
		for (const address of state.grown) {
			const link = all('.more a[href]', tree).find((other) => other.getAttribute('href') === address);
			if (link instanceof HTMLAnchorElement)
				await grow(link);
		}
		const open = new Set(state.open);
		all('details', tree).forEach((details) => details.toggleAttribute('open', open.has(pathOf(details))));
	}

	/** @param {HTMLElement} tree */
	async function enlivenTree(tree) {
		const state = recall('tree');
		if (state)
			await restoreTree(tree, state);
		const grown = state ? state.grown : [];
		const save = () => remember('tree', { grown, open: all('details[open]', tree).map(pathOf) });
		/** @param {Element} line */
		const extend = async (line) => {
			const link = line.querySelector('a[href]');
			if (!(link instanceof HTMLAnchorElement) || line.hasAttribute('aria-busy'))
				return;
			if (!await grow(link))
				return location.assign(link.href);
			grown.push(link.getAttribute('href'));
			save();
		};
		tree.addEventListener('click', (event) => {
			const line = event.target instanceof HTMLAnchorElement && event.target.closest('.more');
			if (line && !event.ctrlKey && !event.metaKey) {
				event.preventDefault();
				extend(line);
			}
		});
		let isSaving = false; // each branch that starts out open reports a toggle, so many come at once
		tree.addEventListener('toggle', (event) => {
			const details = event.target;
			if (details instanceof HTMLDetailsElement && details.open && details.children[1].matches('.more'))
				extend(details.children[1]);
			if (!isSaving) {
				isSaving = true;
				setTimeout(() => {
					isSaving = false;
					save();
				});
			}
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
		if (box instanceof HTMLInputElement && ['search', 'text'].includes(box.type)) {
			if (event.key === 'Escape')
				box.blur();
		} else if (!event.ctrlKey && !event.metaKey && !event.altKey && !all('dialog[open]').length && act(event.key)) {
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
			const wanted = box.value.trim().toLowerCase();
			for (const row of rows)
				row.hidden = !(all('.name', row)[0].textContent || '').toLowerCase().includes(wanted);
			const count = rows.filter((row) => !row.hidden).length;
			lead.textContent = wanted ? `${count} of the exported names contain “${box.value.trim()}”.` : usual;
		};
		const typed = recall('search');
		box.value = typed === undefined ? new URLSearchParams(location.search).get('search') || '' : typed;
		box.addEventListener('input', () => {
			remember('search', box.value);
			filter();
		});
		filter();
	}

	/**
	 * In Firefox, the pages' security policy lets no form lead from one file to another.
	 * @param {HTMLElement} form
	 */
	function submitAsLink(form) {
		form.addEventListener('submit', (event) => {
			const box = /** @type {HTMLInputElement} */ (all('[name=search]', form)[0]);
			event.preventDefault();
			location.assign(`${form.getAttribute('action')}?${new URLSearchParams({ search: box.value })}`);
		});
	}

	/**
	 * Scrolls a call graph that is wider than the window to its own function.
	 * @param {HTMLElement} drawing
	 */
	function centreDrawing(drawing) {
		for (const box of all('.own', drawing).map((own) => own.getBoundingClientRect()))
			drawing.scrollLeft += box.x + box.width / 2 - innerWidth / 2;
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

	/**
	 * Asks the server about a running job, and offers newer data once there is some. A reload keeps the
	 * reader's place, so the page itself is left alone until then.
	 * @param {HTMLElement} news
	 */
	async function followJob(news) {
		let isFollowed = true;
		try {
			const text = document.hidden ? '' : await (await fetch('news')).text();
			const latest = new DOMParser().parseFromString(text, 'text/html').getElementById('news');
			if (latest) {
				isFollowed = 'followed' in latest.dataset;
				if (latest.dataset.edition === news.dataset.edition)
					news.replaceChildren(...Array.from(latest.childNodes));
				else
					offerNews(news, isFollowed);
			}
		} catch (failure) {
			// The server or the tunnel may come back.
		}
		if (isFollowed)
			setTimeout(() => followJob(news), NEWS_INTERVAL_MS);
	}

	/**
	 * @param {HTMLElement} news
	 * @param {boolean} isFollowed
	 */
	function offerNews(news, isFollowed) {
		news.textContent = isFollowed ? 'The job has not ended, and has newer data than this page shows.' :
			'The job has ended, and this page still shows a checkpoint.';
		const button = document.getElementById('newer') || append(document.body, 'button');
		button.textContent = isFollowed ? 'Show newer data' : 'The job has ended: show its final data';
		button.id = 'newer';
		button.setAttribute('aria-keyshortcuts', 'r');
		button.onclick = () => location.reload();
	}

	applyTheme(false);
	document.addEventListener('DOMContentLoaded', () => {
		addButton('◐', 'Dark or light', 'd', () => applyTheme(true));
		addButton('?', 'Keys', '?', showKeys);
		keepSwitch('full-names', () => stored('sessionStorage', 'ipp-names') === 'full',
			(isOn) => stored('sessionStorage', 'ipp-names', isOn ? 'full' : 'short'));
		keepSwitch('all-callers', () => Boolean(recall('callers')), (isOn) => remember('callers', isOn));
		all('#news').forEach((news) => setTimeout(() => followJob(news), NEWS_INTERVAL_MS));
		all('.tree').forEach(enlivenTree);
		all('.drawing').forEach(centreDrawing);
		if (document.body.classList.contains('exported')) {
			filterList();
			all('header form').forEach(submitAsLink);
		}
		document.addEventListener('keydown', onKey);
	});
})();
