// A made-up boiler manual of 50 pages, each about another part.

const PARTS =
  `burner, flue, pump, expansion vessel, heat exchanger, gas valve, fan, igniter, flame sensor, condensate trap,
  pressure gauge, relief valve, diverter valve, room thermostat, timer, filling loop, air vent, drain cock, casing,
  wall bracket, wiring centre, fuse, display, outdoor sensor, flow switch, magnetic filter, radiator valve, bypass,
  hot water tank, immersion heater, mixing valve, scale reducer, gas meter, air intake, siphon, control board,
  spark lead, sight glass, insulation panel, frost guard, return pipe, flow pipe, holiday switch, remote receiver,
  solar coil, towel rail, floor circuit, zone valve, service log, spare seals`.split(/,\s+/)

const SENTENCES = [
  'Look at the PART every NUMBER weeks, and write down what you find.',
  'The PART should be cool and dry before anybody touches it.',
  'A rattle near the PART often means that the OTHER has worked loose.',
  'Wipe the PART with a soft cloth, and never use a solvent on it.',
  'After work on the PART, let the boiler run for NUMBER minutes.',
  'If the PART is stained, ask a fitter to inspect the OTHER as well.',
  'Leave a gap of NUMBER millimetres around the PART.',
  'The warranty covers the PART for NUMBER months from the day of fitting.',
  'Switch off the mains before you move the PART or the OTHER.',
  'In hard water the PART may need attention sooner than the OTHER.',
  'A new PART takes about NUMBER minutes to fit.',
  'Keep children and pets away while the PART is uncovered.',
  'Do not paint the PART, or hang anything from it.',
  'Order the PART from your dealer as item NUMBER.',
  'The PART was tested NUMBER times before it left the factory.',
  'Dust on the PART makes the OTHER work harder and wastes gas.',
  'Tighten the screws of the PART by hand, a little at a time.',
]

function page(part: string, index: number) {
  const sentences = Array.from({ length: 14 }, (_, place) =>
    (SENTENCES[(index * 5 + place * ((index % 16) + 1)) % SENTENCES.length] ?? '')
      .replace('PART', part)
      .replace('OTHER', PARTS[(index + place + 1) % 39] ?? '')
      .replace('NUMBER', String(4 + ((index * 7 + place * 3) % 45))),
  )
  const paragraphs = [sentences.slice(0, 5), sentences.slice(5, 10), sentences.slice(10)].map((each) => each.join(' '))
  if (index + 1 === 40) paragraphs.splice(1, 0, 'The reset code for the frost guard is 7314.')
  return `<h1>The ${part}</h1><p>${paragraphs.join('</p><p>')}</p>`
}

const STYLE = 'body { font: 12pt "Liberation Sans" } h1 { break-before: page; font-weight: normal }'

export const manual = `<style>${STYLE}</style>${PARTS.map(page).join('')}`
