export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#faf8f5, #191715); --card: light-dark(#fff, #23201d); --line: light-dark(#e6e0d8, #3a3530);
  --ink: light-dark(#26211c, #eee8e0); --faint: light-dark(#6b6258, #aaa094);
  --direct: light-dark(#7fa3c7, #4f7aa5); --gateway: light-dark(#eb9557, #bd6424); --restraint: light-dark(#8dbb94, #4f8659);
}
* { box-sizing: border-box }
body { max-width: 64rem; margin: auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
h1 { margin: 0; font-size: 1.7rem; overflow-wrap: anywhere }
h2 { margin: 2.2rem 0 .4rem; font-size: 1.15rem }
h3, figcaption { margin: 0 0 .5rem; font-size: 1rem; font-weight: 600; overflow-wrap: anywhere }
p { margin: .3rem 0 .7rem; color: var(--faint); overflow-wrap: anywhere }
ul { padding-left: 1.2rem }
figure, .card { margin: .7rem 0; padding: .9rem 1.1rem; background: var(--card); border: 1px solid var(--line); border-radius: .6rem }
.card { overflow-x: auto }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35rem 1rem .35rem 0; text-align: left }
td { white-space: nowrap }
thead th:first-child { width: 15rem }
tbody th { font-weight: 400; white-space: pre }
tbody tr { border-top: 1px solid var(--line) }

.chart { display: grid; grid-template-columns: fit-content(14rem) 1fr 13rem; gap: .45rem 1rem; align-items: center }
.figure { font-variant-numeric: tabular-nums }
.track { position: relative; height: 1.4rem; background: var(--page); print-color-adjust: exact }
.track.ruled { background: linear-gradient(90deg, var(--line) 1px, transparent 0) 0 / 25%; border-right: 1px solid var(--line) }
.track i { position: absolute; top: 0; bottom: 0 }
.bar { border-radius: 3px }
.direct { background: var(--direct) } .gateway { background: var(--gateway) } .restraint { background: var(--restraint) }
.track .whisker { top: 30%; bottom: 30%; border: solid var(--ink); border-width: 0 1px; background: linear-gradient(var(--ink) 0 0) center / 100% 1px no-repeat }
.median { outline: 1px solid var(--ink) }
.axis { display: flex; justify-content: space-between; color: var(--faint); font-size: .8rem }
.axis b { display: flex; justify-content: center; width: 0; font-weight: 400; white-space: nowrap }

details { padding: .45rem 0; border-top: 1px solid var(--line) }
summary { cursor: pointer; overflow-wrap: anywhere }
summary small, dt { color: var(--faint); font-size: .85rem }
mark { margin-right: .4rem; padding: .1rem .5rem; border-radius: 1rem; background: light-dark(#fbe3dc, #53291f); color: inherit; font-size: .85rem; white-space: nowrap }
dl { margin: .3rem 0 .3rem 1rem } dt { margin-top: .5rem } dd { margin: 0 }
pre { max-height: 22rem; margin: 0; padding: .5rem .7rem; overflow: auto; background: var(--page); border-radius: .4rem; font-size: .82rem; white-space: pre-wrap; overflow-wrap: anywhere }

@media (max-width: 42rem) {
  .chart { grid-template-columns: 1fr auto; grid-auto-flow: dense; gap: .2rem .6rem; font-size: .85rem }
  .track, .axis { grid-column: 1 / -1 }
  .chart > span:empty:not(.track) { display: none }
}
`
