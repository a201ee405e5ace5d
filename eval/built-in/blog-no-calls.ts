import type { Pair } from './blog-calls.ts'

/** These have nothing to do with the tools. */
export const NO_TOOL: Pair[] = [
  { ko: '안녕! 오늘도 잘 부탁해.', en: 'Hello! Good to see you again.' },
  { ko: '17 곱하기 6은 얼마야?', en: 'What is 17 times 6?' },
  { ko: '캐나다의 수도는 어디인가요?', en: 'What is the capital of Canada?' },
  { ko: "'고맙습니다'를 프랑스어로 뭐라고 해?", en: "How do you say 'thank you' in French?" },
  { ko: '고양이에 대한 두 줄짜리 시를 써 줘.', en: 'Write a two-line poem about a cat.' },
  { ko: '광합성을 한 문장으로 설명해 주세요.', en: 'Explain photosynthesis in one sentence.' },
  { ko: '달걀을 반숙으로 삶으려면 몇 분 걸려?', en: 'How many minutes does a soft-boiled egg take?' },
  { ko: '햄릿을 쓴 사람이 누구야?', en: 'Who wrote Hamlet?' },
  { ko: '강아지 이름 세 개만 추천해 줘.', en: 'Suggest just three names for a puppy.' },
  { ko: '고마워, 이제 더 필요한 건 없어.', en: "Thanks, that's all I needed." },
]

/** These look like a tool's job, but aren't. */
export const LOOK_ALIKE: Pair[] = [
  { ko: '날씨와 기후는 어떻게 달라? 짧게 설명해 줘.', en: 'How does weather differ from climate? Keep it short.' },
  { ko: '섭씨 25도는 화씨로 몇 도야?', en: 'What is 25 degrees Celsius in Fahrenheit?' },
  { ko: '스위스에서는 어떤 화폐를 써요?', en: 'Which currency do they use in Switzerland?' },
  {
    ko: "kim@example.com에 보낼 감사 메일 첫 문장만 다듬어 줘. 보내지는 말고: '도와줘서 고맙'",
    en: "Polish this first line of my e-mail to kim@example.com, but don't send anything: 'thx for the help'",
  },
  {
    ko: 'ORD-482913은 어제 잘 받았으니 조회할 필요 없어. 한 줄 후기만 써 줘.',
    en: "ORD-482913 came yesterday, so there's no need to track it. Just write me a one-line review.",
  },
]
