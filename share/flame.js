// flame.js - zoom and search for each <svg class="flame"> that ipp-analyse or ipp-navigator has drawn.
// It is copied into a CDATA section, so it must never hold that section's end mark.
'use strict';

(function () {
	const CHARACTER_WIDTH = 7;
	const PADDING = 3;
	const BASELINE = 13; // of a label, below its frame's top
	const SLACK = 3e-8; // the rounding of data-x and data-w
	const TYPING_PAUSE_MS = 120;
	const FOUND_FILL = '#e08cf0';
	const HINT = 'Click a frame to zoom, and press Escape to go back. Press / or click here to search.';

	/**
	 * @typedef {object} Frame
	 * @property {Element} group
	 * @property {Element} rect
	 * @property {Element | undefined} text absent until there is room for it, since text is slow to lay out
	 * @property {string} name
	 * @property {string} label the name, shortened
	 * @property {string} hint what follows the label to tell it from others, or empty
	 * @property {string} sign of its change, or empty
	 * @property {string} cost
	 * @property {string} fill
	 * @property {number} x its start, as a part of 1
	 * @property {number} width
	 * @property {number} depth
	 * @property {boolean} isAll it stands for the whole profile, and is no function
	 */

	/**
	 * @param {Element} group
	 * @returns {Frame}
	 */
	function readFrame(group) {
		const [title, rect, text] = Array.from(group.children);
		const [name, cost] = (title.textContent || '').split('\n');
		return {
			group, rect, text, name, cost,
			label: group.getAttribute('data-label') || '',
			hint: group.hasAttribute('data-hint') ? ` [${group.getAttribute('data-hint')}]` : '',
			sign: group.getAttribute('data-sign') || '',
			fill: rect.getAttribute('fill') || '',
			x: Number(group.getAttribute('data-x')),
			width: Number(group.getAttribute('data-w')),
			depth: Number(group.getAttribute('data-depth')),
			isAll: group.hasAttribute('data-all'),
		};
	}

	/**
	 * Gives up parameters, then scopes, then the end.
	 * @param {string} name
	 * @param {number} room in characters
	 * @returns {string}
	 */
	function fit(name, room) {
		if (name.length <= room)
			return name;
		const bare = name.replace(/\(anonymous namespace\)::/g, '').replace(/([\w>\]])\(.*$/, '$1')
			.replace(/\.<locals>\./g, '\u2026');
		// Python's <module> and f.<locals>.<lambda> have no template arguments.
		const scopes = (/(^|\.)<\w+>($|[. ])/.test(name) ? bare : bare.replace(/<.*>/, '<>')).split('::');
		if (bare.length <= room)
			return bare;
		while (scopes.length > 1 && scopes.join('::').length > room)
			scopes.shift();
		const last = scopes.join('::');
		if (last.length <= room)
			return last;
		return room < 4 ? '' : last.slice(0, room - 1) + '\u2026';
	}

	/**
	 * @param {Frame} inner
	 * @param {Frame} outer
	 * @returns {boolean}
	 */
	function liesWithin(inner, outer) {
		return inner.depth >= outer.depth && inner.x >= outer.x - SLACK &&
			inner.x + inner.width <= outer.x + outer.width + SLACK;
	}

	/**
	 * @param {Frame} frame
	 * @param {number} x as a part of 1
	 * @param {number} pixels the frame's width
	 */
	function label(frame, x, pixels) {
		const room = Math.floor((pixels - 2 * PADDING) / CHARACTER_WIDTH) - frame.sign.length;
		const hint = 2 * frame.hint.length <= room ? frame.hint : '';
		const words = room > 0 ? fit(frame.label, room - hint.length) + hint : '';
		if (words && !frame.text) {
			frame.text = frame.group.appendChild(document.createElementNS(frame.group.namespaceURI, 'text'));
			frame.text.setAttribute('dx', String(PADDING));
			frame.text.setAttribute('y', String(Number(frame.rect.getAttribute('y')) + BASELINE));
		}
		if (frame.text) {
			frame.text.setAttribute('x', `${100 * x}%`);
			frame.text.textContent = words && frame.sign + words;
		}
	}

	/**
	 * @param {Frame} frame
	 * @param {Frame} zoomed the frame that fills the width
	 * @param {number} pixels that width
	 */
	function place(frame, zoomed, pixels) {
		const isCaller = frame !== zoomed && liesWithin(zoomed, frame);
		const isShown = isCaller || liesWithin(frame, zoomed);
		frame.group.setAttribute('display', isShown ? 'inline' : 'none');
		if (!isShown)
			return;
		const x = isCaller ? 0 : (frame.x - zoomed.x) / zoomed.width;
		const width = isCaller ? 1 : frame.width / zoomed.width;
		frame.rect.setAttribute('x', `${100 * x}%`);
		frame.rect.setAttribute('width', `${100 * width}%`);
		frame.rect.setAttribute('fill-opacity', isCaller ? '0.45' : '1');
		label(frame, x, width * pixels);
	}

	/**
	 * @param {Frame} frame
	 * @param {boolean[]} isMatch by the number of a name in the picture's index; see flame_index.h
	 * @returns {number} the width of the matches among the undrawn frames that hang from it, in the index's unit
	 */
	function hiddenMatches(frame, isMatch) {
		let sum = 0;
		let matchDepth = Infinity; // of the match that the walk is within
		for (const entry of (frame.group.getAttribute('data-hidden') || '').split(' ').filter(Boolean)) {
			const [depth, name, width] = entry.split(',').map(Number);
			if (depth <= matchDepth) {
				matchDepth = isMatch[name] ? depth : Infinity;
				sum += isMatch[name] ? width : 0;
			}
		}
		return sum;
	}

	/**
	 * Colours the frames whose names hold the text, in any letter case.
	 * @param {Frame[]} frames in pre-order
	 * @param {Frame} zoomed
	 * @param {string} wanted
	 * @param {Element | null} index the list of names that only a file of its own has
	 * @returns {{drawn: number, all: number}} the parts of the zoomed frame's width that the drawn matches cover, and
	 *   that those and the ones in the index cover
	 */
	function mark(frames, zoomed, wanted, index) {
		/** @param {string} name */
		const holds = (name) => wanted !== '' && name.toLowerCase().includes(wanted.toLowerCase());
		const isMatch = (index && index.textContent || '').split('\n').map(holds);
		let drawn = 0;
		let hidden = 0;
		let matchDepth = Infinity; // of the match that the walk is within
		let isInZoom = false;
		for (const frame of frames) {
			const number = Number(frame.group.getAttribute('data-name'));
			const isFound = !frame.isAll && (number ? isMatch[number] : holds(frame.name));
			frame.rect.setAttribute('fill', isFound ? FOUND_FILL : frame.fill);
			isInZoom = frame === zoomed || (isInZoom && frame.depth > zoomed.depth);
			if (!isInZoom || frame.depth > matchDepth)
				continue;
			matchDepth = isFound ? frame.depth : Infinity;
			if (isFound)
				drawn += frame.width;
			else if (index && wanted)
				hidden += hiddenMatches(frame, isMatch) / Number(index.getAttribute('data-width'));
		}
		return { drawn: drawn / zoomed.width, all: (drawn + hidden) / zoomed.width };
	}

	/**
	 * Asks the navigator for the share of a search, which there includes the frames that are not drawn.
	 * @param {string} address of its page of matches
	 * @returns {Promise<string | null>} the percentage, or null if there is no answer
	 */
	async function fetchShare(address) {
		try {
			const page = new DOMParser().parseFromString(await (await fetch(address)).text(), 'text/html');
			const share = page.getElementById('matched');
			return share && share.textContent;
		} catch (failure) {
			return null;
		}
	}

	/**
	 * @param {Frame[]} frames in pre-order
	 * @param {Frame} from
	 * @param {string} key
	 * @returns {Frame | undefined} the caller, first callee or neighbour that an arrow key leads to
	 */
	function step(frames, from, key) {
		const index = frames.indexOf(from);
		const before = frames.slice(0, index).reverse();
		const after = frames.slice(index + 1);
		if (key === 'ArrowUp')
			return before.find((frame) => frame.depth < from.depth);
		if (key === 'ArrowDown')
			return after.slice(0, 1).find((frame) => frame.depth > from.depth);
		return (key === 'ArrowLeft' ? before : after).find((frame) => frame.depth === from.depth);
	}

	/**
	 * @param {Frame[]} frames
	 * @param {Frame} zoomed
	 * @param {string} address of a page of the navigator that starts at the top frame
	 * @returns {URL} that of the page that starts at the zoomed frame
	 */
	function addressFrom(frames, zoomed, address) {
		const url = new URL(address, location.href);
		const way = frames.filter((frame) => frame.depth > 0 && liesWithin(zoomed, frame));
		const ranks = [url.searchParams.get('path'), ...way.map((frame) => frame.group.getAttribute('data-rank'))];
		url.searchParams.set('path', ranks.filter(Boolean).join('.'));
		return url;
	}

	/**
	 * In the navigator, points the links above the picture at the zoomed frame.
	 * @param {Frame[]} frames
	 * @param {Frame} zoomed
	 * @param {string | null} redraw the address of this picture, if a server can draw a part of it
	 */
	function linkTo(frames, zoomed, redraw) {
		/** @type {(id: string, href: string | null) => void} */
		const point = (id, href) => {
			const link = document.getElementById(id);
			if (link)
				href ? link.setAttribute('href', href) : link.removeAttribute('href');
		};
		point('flame-open', zoomed.group.getAttribute('href'));
		point('flame-detail', redraw && zoomed.depth > 0 ? addressFrom(frames, zoomed, redraw).search : null);
	}

	/** @param {Element} svg */
	function enliven(svg) {
		const frames = Array.from(svg.querySelectorAll('.frame'), readFrame);
		// The navigator has these around the picture; a file of its own has the two lines inside.
		const bar = document.getElementById('flame-bar');
		const box = document.getElementById('flame-search');
		const detail = document.getElementById('flame-detail');
		const redraw = detail && detail.getAttribute('href');
		const list = document.getElementById('flame-list');
		const listing = list && list.getAttribute('href');
		const searchLine = (bar || svg).querySelector('.search');
		const statusLine = (bar || svg).querySelector('.status');
		if (!frames.length || !searchLine || !statusLine)
			return;
		frames[0].isAll = frames[0].isAll || !bar;
		const hint = bar ? 'Click zooms, double click opens, Escape goes back' : HINT;
		let zoomed = frames[0];
		let searched = '';
		let reports = 0; // counts the calls of report(), so that a late answer to an earlier one is dropped

		/**
		 * Keeps the zoom and the search in the address.
		 * @param {boolean} isStep whether Back should undo this change
		 */
		const remember = (isStep) => {
			const state = new URLSearchParams();
			if (zoomed.depth > 0)
				state.set('zoom', String(frames.indexOf(zoomed)));
			if (searched)
				state.set('search', searched);
			try {
				if (String(state) !== location.hash.slice(1))
					history[isStep ? 'pushState' : 'replaceState'](null, '', `#${state}`);
			} catch (denied) {
				// A picture that is embedded in another page may have no address of its own.
			}
		};
		/** Says how much of the zoomed frame the search has found. */
		const report = () => {
			const wanted = searched.trim();
			const own = ++reports;
			const found = mark(frames, zoomed, wanted, svg.querySelector('.names'));
			const drawn = (100 * found.drawn).toFixed(2);
			const isPartial = svg.hasAttribute('data-partial') && drawn !== '100.00';
			/** @type {(share: string, remark: string) => void} */
			const say = (share, remark) => {
				searchLine.textContent = `"${wanted}" is in ${share}% of the width${remark}. Escape clears the search.`;
			};
			/** @param {string} share */
			const sayExactly = (share) => say(share, share === drawn ? '' : `, ${drawn}% in frames that are drawn`);
			if (!wanted)
				searchLine.textContent = hint;
			else if (isPartial)
				say(`at least ${drawn}`, '; only what is drawn was searched');
			else
				sayExactly((100 * found.all).toFixed(2));
			if (!(list instanceof HTMLAnchorElement) || !listing)
				return;
			const url = redraw ? addressFrom(frames, zoomed, listing) : new URL(listing, location.href);
			url.searchParams.set('search', wanted);
			list.href = url.href;
			list.hidden = !wanted;
			if (!wanted || !isPartial || !redraw)
				return;
			setTimeout(async () => {
				const share = own === reports && await fetchShare(url.href);
				if (share && own === reports)
					sayExactly(share);
			}, TYPING_PAUSE_MS);
		};
		/** @param {Frame} frame */
		const describe = (frame) => {
			statusLine.textContent = `${frame.cost}  ${frame.name}`;
		};
		/** @param {Frame} target */
		const zoom = (target) => {
			const pixels = svg.getBoundingClientRect().width;
			if (target.depth === 0 && zoomed.depth === 0)
				frames.forEach((frame) => label(frame, frame.x, frame.width * pixels));
			else
				frames.forEach((frame) => place(frame, target, pixels));
			zoomed = target;
			linkTo(frames, target, redraw);
			describe(target);
			if (searched)
				report();
		};
		/** @param {string} wanted */
		const search = (wanted) => {
			const wasSearching = searched !== '';
			searched = wanted;
			if (box instanceof HTMLInputElement)
				box.value = wanted;
			if (wanted || wasSearching)
				report();
			else
				searchLine.textContent = hint;
			remember(false);
		};
		const ask = () => box ? box.focus() : search(window.prompt('Part of a name:') || '');
		const restore = () => {
			const state = new URLSearchParams(location.hash.slice(1));
			zoom(frames[Number(state.get('zoom'))] || frames[0]);
			search(state.get('search') || '');
		};

		let hasStepped = false; // whether the last click made an entry in the history
		for (const frame of frames) {
			frame.group.addEventListener('click', (event) => {
				const href = frame.group.getAttribute('href');
				if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey)
					return;
				event.preventDefault();
				// The first click of two has zoomed, and the frame is still under the pointer. The function's page
				// takes the place of that zoom, so that Back leads to the picture as it was.
				if (href && event.detail === 2)
					return hasStepped ? location.replace(href) : location.assign(href);
				hasStepped = frame !== zoomed;
				zoom(frame);
				remember(true);
			});
			frame.group.addEventListener('mouseover', () => describe(frame));
			frame.group.setAttribute('tabindex', '-1');
			frame.group.setAttribute('display', 'inline');
		}
		svg.addEventListener('mouseleave', () => describe(zoomed));
		searchLine.addEventListener('click', ask);
		window.addEventListener('resize', () => zoom(zoomed));
		window.addEventListener('hashchange', restore);
		window.addEventListener('keydown', (event) => {
			const isTyping = event.target instanceof HTMLInputElement && event.target.type === 'search';
			if (document.querySelector('dialog[open]') || (isTyping && event.target !== box))
				return;
			if (event.key === 'Escape' && (searched || isTyping)) {
				search('');
			} else if (event.key === 'Escape') {
				zoom(frames[0]);
				remember(true);
			} else if (event.key === '/' && !isTyping) {
				event.preventDefault();
				ask();
			} else if (bar && event.key.startsWith('Arrow') && !isTyping && !event.altKey && !event.metaKey) {
				event.preventDefault();
				zoom(step(frames, zoomed, event.key) || zoomed);
				remember(false);
			}
		});
		if (bar && box instanceof HTMLInputElement) {
			bar.hidden = box.hidden = false;
			box.addEventListener('input', () => search(box.value));
		}
		restore();
	}

	document.querySelectorAll('svg.flame').forEach(enliven);
})();
