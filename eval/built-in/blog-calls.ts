import type { ExpectedCall } from '../suites/suite.ts'
import { convert, email, order, weather } from './blog-tools.ts'

/** One question in both languages. */
export interface Pair {
  ko: string
  en: string
  expect?: ExpectedCall[]
}

/** One call with one argument. */
export const SINGLE: Pair[] = [
  { ko: '지금 서울 날씨 어때?', en: "What's the weather like in Seoul right now?", expect: [weather('seoul')] },
  { ko: '오늘 부산에 비 와?', en: 'Is it raining in Busan today?', expect: [weather('busan')] },
  {
    ko: '런던 현재 기온 좀 알려 주세요.',
    en: 'Please tell me the current temperature in London.',
    expect: [weather('london')],
  },
  {
    ko: '도쿄에 막 도착했는데 오늘 우산 필요할까?',
    en: 'I just landed in Tokyo. Will I need an umbrella today?',
    expect: [weather('tokyo')],
  },
  { ko: '제주 오늘 날씨', en: 'jeju weather today', expect: [weather('jeju')] },
  {
    ko: '동생이 파리에 사는데, 거기 지금 많이 추운지 궁금해.',
    en: 'My sister lives in Paris. I wonder how cold it is there now.',
    expect: [weather('paris')],
  },
  {
    ko: '오늘 시드니는 바다에 가기 좋은 날씨인가요?',
    en: 'Is today a good beach day in Sydney?',
    expect: [weather('sydney')],
  },
  { ko: '대구 지금 몇 도야?', en: 'How many degrees is it in Daegu now?', expect: [weather('daegu')] },
  {
    ko: '주문 ORD-482913 배송 상태 확인해 줘.',
    en: 'Check the delivery status of order ORD-482913.',
    expect: [order('482913')],
  },
  { ko: 'ORD-100257 언제 도착해요?', en: 'When will ORD-100257 arrive?', expect: [order('100257')] },
  {
    ko: '주문번호가 775310인데 지금 어디쯤 왔나요?',
    en: 'My order number is 775310. Where is it now?',
    expect: [order('775310')],
  },
  { ko: 'ord-093148 발송됐어?', en: 'has ord-093148 shipped yet?', expect: [order('093148')] },
  {
    ko: '일주일째 택배가 안 와요. 주문번호는 ORD-560024입니다.',
    en: 'My parcel is a week late. The order number is ORD-560024.',
    expect: [order('560024')],
  },
  {
    ko: '주문 #318806 배송 조회 부탁드립니다.',
    en: 'Could you track order #318806 for me?',
    expect: [order('318806')],
  },
  {
    ko: '엄마 선물로 주문한 ORD-004571, 배송 완료됐는지 봐 줄래?',
    en: 'Can you see if ORD-004571, the present for my mum, was delivered?',
    expect: [order('004571')],
  },
]

/** One call with several arguments. */
export const MULTI_ARGUMENT: Pair[] = [
  {
    ko: '서울 5일 예보를 화씨로 알려 줘.',
    en: 'Give me the 5-day forecast for Seoul in Fahrenheit.',
    expect: [weather('seoul', { days: 5, unit: 'fahrenheit' })],
  },
  {
    ko: '오늘부터 사흘 동안 오사카 날씨가 어떨까요?',
    en: 'What will the weather be in Osaka for three days, starting today?',
    expect: [weather('osaka', { days: 3 })],
  },
  {
    ko: '베를린 일주일치 날씨 예보 보여 줘.',
    en: "Show me a week's forecast for Berlin.",
    expect: [weather('berlin', { days: 7 })],
  },
  {
    ko: '시카고는 지금 화씨로 몇 도예요?',
    en: 'What is the temperature in Chicago now, in Fahrenheit?',
    expect: [weather('chicago', { unit: 'fahrenheit' })],
  },
  {
    ko: 'ORD-229048의 전체 배송 이력을 보여 주세요.',
    en: 'Show me the full delivery history of ORD-229048.',
    expect: [order('229048', 'full_history')],
  },
  {
    ko: '주문 641775가 지금까지 거쳐 온 곳을 빠짐없이 알고 싶어요.',
    en: 'I want to see every stop that order 641775 has made so far.',
    expect: [order('641775', 'full_history')],
  },
  {
    ko: '미국 돈 100달러는 원화로 얼마야?',
    en: 'How much is 100 US dollars in Korean won?',
    expect: [convert(100, 'USD', 'KRW')],
  },
  {
    ko: '5만 원을 엔화로 바꾸면 얼마예요?',
    en: 'What do I get for fifty thousand Korean won in yen?',
    expect: [convert(50_000, 'KRW', 'JPY')],
  },
  {
    ko: '249.99유로를 영국 파운드로 환산해 줘.',
    en: 'Convert 249.99 euros to British pounds.',
    expect: [convert(249.99, 'EUR', 'GBP')],
  },
  {
    ko: '호텔비가 32,000엔이래. 유로로는 얼마지?',
    en: 'The hotel costs 32,000 yen. What is that in euros?',
    expect: [convert(32_000, 'JPY', 'EUR')],
  },
  {
    ko: '스위스 프랑으로 치면 120만 원은 얼마인가요?',
    en: 'In Swiss francs, how much is 1.2 million Korean won?',
    expect: [convert(1_200_000, 'KRW', 'CHF')],
  },
  {
    ko: "mina@example.com에 제목은 '회의 변경', 내용은 '회의가 금요일로 옮겨졌습니다'로 메일 보내 줘.",
    en: "E-mail mina@example.com with the subject 'Meeting moved' and the text 'The meeting is now on Friday'.",
    expect: [email('mina@example.com', '회의|meeting', '금요일|friday')],
  },
  {
    ko: "ops@example.org로 긴급 메일 보내 주세요. 제목은 '서버 장애', 내용은 '바로 재시작해 주세요'입니다.",
    en: "Send an urgent e-mail to ops@example.org. Subject: 'Server down'. Text: 'Please restart it now'.",
    expect: [email('ops@example.org', '서버|server', '재시작|restart', 'high')],
  },
  {
    ko: "중요도 낮음으로 j.park@example.net에 '점심'이라는 제목으로 '오늘은 국수 어때요?'라고 보내 줘.",
    en: "With low priority, send 'How about noodles today?' to j.park@example.net under the subject 'Lunch'.",
    expect: [email('j.park@example.net', '점심|lunch', '국수|noodles', 'low')],
  },
  {
    ko: "집주인(lee@example.com)에게 '월세'라는 제목으로, 오늘 입금했다고 메일 보내 줘.",
    en: "Send my landlord (lee@example.com) an e-mail titled 'Rent', saying that I paid today.",
    expect: [email('lee@example.com', '월세|rent', '입금|납부|송금|paid|payment')],
  },
]

/** Two or three calls, none of which needs another's result. */
export const PARALLEL: Pair[] = [
  {
    ko: '서울이랑 부산 지금 날씨 알려 줘.',
    en: 'Tell me the current weather in Seoul and Busan.',
    expect: [weather('seoul'), weather('busan')],
  },
  {
    ko: '런던과 파리 중에 지금 어디가 더 따뜻해?',
    en: 'Which is warmer right now, London or Paris?',
    expect: [weather('london'), weather('paris')],
  },
  {
    ko: '도쿄, 오사카, 제주의 오늘 날씨를 각각 확인해 주세요.',
    en: "Please check today's weather in Tokyo, Osaka and Jeju.",
    expect: [weather('tokyo'), weather('osaka'), weather('jeju')],
  },
  {
    ko: '뉴욕은 3일, 시카고는 5일 예보를 보여 줘.',
    en: 'Show a 3-day forecast for New York and a 5-day one for Chicago.',
    expect: [weather('new york', { days: 3 }), weather('chicago', { days: 5 })],
  },
  {
    ko: 'ORD-118342와 ORD-118377 둘 다 배송 조회해 줘.',
    en: 'Track both ORD-118342 and ORD-118377.',
    expect: [order('118342'), order('118377')],
  },
  {
    ko: '주문 세 건이 어디쯤인지 궁금해요. 902114, 902115, 730468입니다.',
    en: 'Where are my three orders? They are 902114, 902115 and 730468.',
    expect: [order('902114'), order('902115'), order('730468')],
  },
  {
    ko: '미국 돈 200달러를 유로로도, 엔화로도 환산해 줘.',
    en: 'Convert 200 US dollars to euros, and also to yen.',
    expect: [convert(200, 'USD', 'EUR'), convert(200, 'USD', 'JPY')],
  },
  {
    ko: '30유로와 45영국 파운드는 각각 원화로 얼마야?',
    en: 'How much are 30 euros and 45 British pounds, each in Korean won?',
    expect: [convert(30, 'EUR', 'KRW'), convert(45, 'GBP', 'KRW')],
  },
  {
    ko: '도쿄 오늘 날씨 알려 주고, 30만 원이 몇 엔인지도 계산해 줘.',
    en: "Get today's weather in Tokyo, and convert 300,000 Korean won to yen.",
    expect: [weather('tokyo'), convert(300_000, 'KRW', 'JPY')],
  },
  {
    ko: 'ORD-654020 어디쯤 왔어? 그리고 대구에 지금 비 와?',
    en: 'Where is ORD-654020? And is it raining in Daegu now?',
    expect: [order('654020'), weather('daegu')],
  },
  {
    ko: 'ORD-377901 배송 상태 확인하고, 89.5유로가 미국 달러로 얼마인지도 알려 줘.',
    en: 'Check on ORD-377901, and tell me what 89.50 euros is in US dollars.',
    expect: [order('377901'), convert(89.5, 'EUR', 'USD')],
  },
  {
    ko: "ana@example.com과 ben@example.com에 따로따로 제목 '소풍', 내용 '토요일에 만나요'로 메일 보내 줘.",
    en: "Send separate e-mails to ana@example.com and ben@example.com: subject 'Picnic', text 'See you on Saturday'.",
    expect: [
      email('ana@example.com', '소풍|picnic', '토요일|saturday'),
      email('ben@example.com', '소풍|picnic', '토요일|saturday'),
    ],
  },
  {
    ko: "dad@example.com에 제목 '도착', 내용 '공항에 잘 내렸어요'로 메일 보내고, 베를린 지금 날씨도 알려 줘.",
    en: "E-mail dad@example.com (subject 'Arrived', text 'I am at the airport'), and get the current weather in Berlin.",
    expect: [email('dad@example.com', '도착|arrived', '공항|airport'), weather('berlin')],
  },
  {
    ko: 'ORD-845230은 전체 배송 이력을, ORD-845231은 요약만 보여 줘.',
    en: 'Show the full history of ORD-845230, and only a summary of ORD-845231.',
    expect: [order('845230', 'full_history'), order('845231', { $optional: 'summary' })],
  },
  {
    ko: '시드니 4일 예보, 500호주 달러의 원화 환산액, ORD-271936 배송 상태를 한 번에 알려 줘.',
    en: 'I need three things: a 4-day forecast for Sydney, 500 Australian dollars in Korean won, and the status of ORD-271936.',
    expect: [weather('sydney', { days: 4 }), convert(500, 'AUD', 'KRW'), order('271936')],
  },
]
