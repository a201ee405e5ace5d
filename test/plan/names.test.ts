import { expect, test } from 'vitest'
import { ModelNames } from '../../gateway/plan/names.ts'
import { gatewayConfig } from '../../shared/config/schema.ts'

const namesOf = (atHome, config) =>
  new ModelNames(gatewayConfig.parse(config), { models: new Map(atHome.map((name) => [name, [{}]])) })

const SPELLINGS = ['medgemma', 'medgemma:latest', 'MedGemma', 'MEDGEMMA:LATEST']

test.each(SPELLINGS)('cloud: false under the key %s holds however the engine and the caller spell it', (key) => {
  for (const listed of SPELLINGS) {
    const models = { [key]: { cloud: false }, doc: { model: 'medGEMMA', cloud: 'far' }, gp: { model: 'doc' } }
    const names = namesOf([listed], { models, assistants: { nurse: { model: 'GP' } } })
    for (const asked of [...SPELLINGS, 'doc', 'gp:latest', 'nurse'])
      expect(names.resolve(asked)).toMatchObject({ homeModel: listed, homeOnly: true })
    expect([names.all(), names.unmatched()]).toEqual([['nurse', 'doc', 'gp', listed], []])
  }
})

test('the nearest name decides the stand-in and each budget', () => {
  const models = {
    qwen: { cloud: 'large', budget: { firstToken: '5s', stall: '7s' } },
    fast: { model: 'qwen', cloud: 'small', budget: { firstToken: '1s' } },
  }
  const names = namesOf(['qwen:latest'], { models })
  expect(names.resolve('fast')).toMatchObject({
    standIns: ['small', 'large'],
    budget: { firstToken: 1000, stall: 7000 },
  })
  expect(names.resolve('qwen')).toMatchObject({ name: 'qwen:latest', standIns: ['large'], homeOnly: false })
})

test('the same spelling comes first, and a name may stand for a model that it resembles', () => {
  const models = { qwen: { model: 'qwen:8b', cloud: 'far' }, llama: { model: 'llama' } }
  const assistants = { gemma: { model: 'gemma' } }
  const names = namesOf(['qwen:8b', 'qwen:latest', 'llama:latest', 'gemma:latest', 'Phi', 'phi'], {
    models,
    assistants,
  })
  const asked = ['qwen', 'qwen:latest', 'llama', 'gemma', 'Phi', 'phi']
  expect(asked.map((name) => names.resolve(name).homeModel)).toEqual([
    'qwen:8b',
    'qwen:latest',
    'llama:latest',
    'gemma:latest',
    'Phi',
    'phi',
  ])
  expect(names.resolve('qwen:latest').standIns).toEqual([])
})

test('names that lead to no model are listed, a ring of aliases among them', () => {
  const models = { medgemma: { cloud: false }, a: { model: 'b' }, b: { model: 'a' }, butler: { cloud: false } }
  const names = namesOf(['medgemma:4b'], { models, assistants: { butler: { model: 'gone' } } })
  expect(names.resolve('medgemma')).toBeUndefined()
  expect(names.unmatched().map(({ section, name }) => `${section}.${name}`)).toEqual([
    'models.medgemma',
    'models.a',
    'models.b',
    'assistants.butler',
  ])
})
