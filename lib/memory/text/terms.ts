import { stemmer } from "stemmer";

const STOP = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do does
   doing done during each for from had has have having he her here hers herself him himself his how i if in into is it
   its itself just ll m may me might more most must my myself no nor not of on or other our ours re s shall she should so
   some such t than that the their theirs them themselves then there these they this those to too us ve very was we were
   what when where which while who whom whose why will with would you your yours`.split(/\s+/),
);

/** English past forms and plurals that no suffix rule reaches, each after its base. Those with a second sense are left out. */
const IRREGULAR = new Map(
  `become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
   choose chose chosen,come came,deal dealt,draw drew drawn,drink drank,drive drove driven,eat ate eaten,fall fell fallen,
   feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,forget forgot forgotten,freeze froze frozen,
   get got gotten,give gave given,go went gone goes,grow grew grown,hear heard,hide hid hidden,hold held,keep kept,
   know knew known,lead led,learn learnt,lend lent,lose lost,make made,man men,mean meant,meet met,mouse mice,pay paid,
   person people,ride rode ridden,run ran,say said,see saw seen,seek sought,sell sold,send sent,shoot shot,show shown,
   sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,swim swam swum,
   take took taken,teach taught,tell told,think thought,throw threw thrown,understand understood,wake woke,
   wear wore worn,win won,woman women,write wrote written`
    .split(/,\s*/)
    .map((forms) => forms.split(" "))
    .flatMap(([base, ...others]) => others.map((form) => [form, base] as const)),
);

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** A longer run of letters is read in pieces, since one of millions would overflow the matcher's stack. */
const RUN = "{1,1000}";
const ASCII_WORD = new RegExp(`[A-Za-z0-9]${RUN}`, "g");
const WORD = new RegExp(
  String.raw`([${UNSPACED}]${RUN})|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])${RUN}|\p{Emoji_Presentation}`,
  "gu",
);
/** Marks that writers often leave out. In other scripts, such as Devanagari, Thai and kana, they make another word. */
const OPTIONAL = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}])\p{M}{1,1000}/gu;
/** Accents anywhere, the nukta, the Arabic stretch, and what is not seen: soft hyphens, joiners and selectors. */
const IGNORED = /[\u0300-\u036f]|\u093c|\u09bc|\u0a3c|\u0640|(?!\u200b|\u200c)\p{Default_Ignorable_Code_Point}/gu;
/** Letters that Unicode does not take apart, and those that Arabic and Persian keyboards type for each other. */
const LETTERS = new Map(
  "ß ss,æ ae,œ oe,ø o,ł l,đ d,ð d,ħ h,ı i,ς σ,ґ г,\u0671 \u0627,\u0649 \u064a,\u06cc \u064a,\u06a9 \u0643,\u0629 \u0647"
    .split(",")
    .map((pair) => pair.split(" ") as [string, string]),
);

/** The words of a text, without case, accents or vowel points. Scripts that use no spaces give each character and each pair. */
export function words(text: string): string[] {
  const found: string[] = [];
  const add = (word: string): void => {
    const lower = word.toLowerCase();
    found.push(lower);
    // parseHeader is also found by "header".
    if (lower !== word && /[a-z][A-Z]/.test(word)) {
      for (const part of word.split(/(?<=[a-z])(?=[A-Z])/)) found.push(part.toLowerCase());
    }
  };
  if (!/[\u0080-\uffff]/.test(text)) {
    text.match(ASCII_WORD)?.forEach(add);
    return found;
  }
  const plain = text
    .normalize("NFKD")
    .replace(IGNORED, "")
    .replace(OPTIONAL, "")
    .replace(/[^\0-\x7f]/g, (letter) => LETTERS.get(letter.toLowerCase()) ?? letter.toLowerCase())
    .normalize("NFC");
  for (const [word, unspaced] of plain.matchAll(WORD)) {
    if (unspaced) [...word].forEach((one, i, all) => found.push(...(i > 0 ? [all[i - 1] + one, one] : [one])));
    else add(word);
  }
  return found;
}

export const isStopWord = (word: string): boolean => STOP.has(word);

/** Longer words are hashes and encoded data, which the stemmer is slow on. */
export const stem = (word: string): string => (word.length > 30 ? word : stemmer(IRREGULAR.get(word) ?? word));

/** The distinct stems that a query is about. Stop words count only where it has no others. */
export function keywords(all: readonly string[]): string[] {
  const content = all.filter((word) => !isStopWord(word));
  return [...new Set((content.length > 0 ? content : all).map(stem))];
}
