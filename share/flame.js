// flame.js - zoom and search for each <svg class="flame"> that ipp-analyse or ipp-navigator has drawn.
// It is copied into a CDATA section, so it must never hold that section's end mark.
'use strict';

(function () {
	const CHARACTER_WIDTH = 7;
	const PADDING = 3;
	const BASELINE = 13; // of a label, below its frame's top
	const SLACK = 3e-8; // the rounding of data-x and data-w
	const FOUND_FILL = '#e08cf0';
	const HINT = 'Click a frame to zoom, and press Escape to go back. Press / or click here to search.';

	/**
	 * @typedef {object} Frame
	 * @property {Element} group
	 * @property {Element} rect
	 * @property {Element | undefined} text absent until there is room for it, since text is slow to lay out
	 * @property {string} name
	 * @property {string} label the name, shortened
	 * @property {string} sign of its change, or empty
	 * @property {string} cost
	 * @property {string} fill
	 * @property {number} x its start, as a part of 1
	 * @property {number} width
	 * @property {number} depth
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
			sign: group.getAttribute('data-sign') || '',
			fill: rect.getAttribute('fill') || '',
			x: Number(group.getAttribute('data-x')),
			width: Number(group.getAttribute('data-w')),
			depth: Number(group.getAttribute('data-depth')),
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
		const bare = name.replace(/\(anonymous namespace\)::/g, '').replace(/([\w>\]])\(.*$/, '$1');
		const scopes = bare.replace(/<.*>/, '<>').split('::');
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
		const words = room > 0 ? fit(frame.label, room) : '';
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
	 * Colours the frames whose names hold the text, in any letter case.
	 * @param {Frame[]} frames in pre-order
	 * @param {string} wanted
	 * @returns {number} the part of the width that they cover
	 */
	function mark(frames, wanted) {
		let covered = 0;
		let end = 0;
		for (const frame of frames) {
			const isFound = wanted !== '' && frame.depth > 0 && frame.name.toLowerCase().includes(wanted.toLowerCase());
			frame.rect.setAttribute('fill', isFound ? FOUND_FILL : frame.fill);
			if (isFound && frame.x >= end - SLACK) {
				covered += frame.width;
				end = frame.x + frame.width;
			}
		}
		return covered;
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
		if (!redraw || zoomed.depth === 0)
			return point('flame-detail', null);
		const url = new URL(redraw, location.href);
		const way = frames.filter((frame) => frame.depth > 0 && liesWithin(zoomed, frame));
		const ranks = [url.searchParams.get('path'), ...way.map((frame) => frame.group.getAttribute('data-rank'))];
		url.searchParams.set('path', ranks.filter(Boolean).join('.'));
		point('flame-detail', url.search);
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
		const searchLine = (bar || svg).querySelector('.search');
		const statusLine = (bar || svg).querySelector('.status');
		if (!frames.length || !searchLine || !statusLine)
			return;
		const hint = bar ? 'Click zooms, double click opens, Escape goes back' : HINT;
		let zoomed = frames[0];
		let searched = '';

		const remember = () => {
			const state = new URLSearchParams();
			if (zoomed.depth > 0)
				state.set('zoom', String(frames.indexOf(zoomed)));
			if (searched)
				state.set('search', searched);
			if (bar && String(state) !== location.hash.slice(1))
				history.replaceState(null, '', `#${state}`);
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
			remember();
		};
		/** @param {string} wanted */
		const search = (wanted) => {
			const percent = (wanted || searched ? 100 * mark(frames, wanted) : 0).toFixed(2);
			searched = wanted;
			searchLine.textContent = wanted ? `"${wanted}" is in ${percent}% of the width. Escape clears the search.` : hint;
			if (box instanceof HTMLInputElement)
				box.value = wanted;
			// The list also has the functions that are too narrow to draw, and their whole names.
			if (list instanceof HTMLAnchorElement) {
				const query = new URLSearchParams(list.search);
				query.set('search', wanted);
				list.search = String(query);
				list.hidden = !wanted;
			}
			remember();
		};
		const ask = () => box ? box.focus() : search(window.prompt('Part of a name:') || '');
		const restore = () => {
			const state = new URLSearchParams(location.hash.slice(1));
			zoom(frames[Number(state.get('zoom'))] || frames[0]);
			search(state.get('search') || '');
		};

		for (const frame of frames) {
			frame.group.addEventListener('click', (event) => {
				const href = frame.group.getAttribute('href');
				if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey)
					return;
				event.preventDefault();
				// The first click of two has zoomed, and the frame is still under the pointer.
				if (href && event.detail === 2)
					location.href = href;
				else
					zoom(frame);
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
			const isTyping = event.target instanceof HTMLInputElement;
			if (event.key === 'Escape') {
				zoom(frames[0]);
				search('');
			} else if (event.key === '/' && !isTyping) {
				event.preventDefault();
				ask();
			} else if (bar && event.key.startsWith('Arrow') && !isTyping && !event.altKey && !event.metaKey) {
				event.preventDefault();
				zoom(step(frames, zoomed, event.key) || zoomed);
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
