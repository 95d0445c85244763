import { endOf, matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { findNamed, findPaired } from './named.ts'
import { findKeys, findPrivateKeys } from './shapes.ts'
import { isDistinctive, isOrdinary, isPlaceholder } from './values.ts'

/** Places where a credential has no name. Each pattern's one group is the credential. */
const PLACES = [
  /:\/\/[^\s:/@"'`]{0,100}:([^\s/"'`]{1,200})(?=@[\w[])/g,
  /Bearer ((?=[\w.~+/-]{0,100}\d)[\w.~+/-]{12,}=*)/g,
  /curl [^\n|;]{0,300}?(?<= )(?:-u ?|--user[ =])["']?[^\s:]{0,100}:([^\s"']+)/g,
  /(?:mysql\w{0,5} [^\n|;]{0,200}?(?<= )-p|sshpass -p ?|login [^\n|;]{0,200}?(?<= )-p )["']?([^\s"']+)/g,
  /(?:IDENTIFIED BY|ConvertTo-SecureString(?: -String)?) ["']([^\n"']{1,200})/g,
]

/** Places in a URL that hold a token as often as a plain name: the user, and parameters such as `key` and `sig`. */
const URL_PLACES = [
  /:\/\/([\w.~%+=-]{16,2000})(?=(?::[^\s/@]{0,200})?@[\w[])/g,
  /(?:[?&]|&amp;)(?:[\w-]{0,30}(?:key|sig|signature)|code|jwt|hmac|sas|appid|ticket)=([\w.~%+/=-]{8,})/gi,
]

function findPlaced(text: string): Finding[] {
  const certain = PLACES.flatMap(place => matchesOf(place, text))
  const inUrls = URL_PLACES.flatMap(place => matchesOf(place, text)).filter(match => !isOrdinary(match[1]!))
  return [...certain, ...inUrls]
    .filter(match => !isPlaceholder(match[1]!))
    .map(match => endOf(match, match[1]!, isDistinctive(match[1]!)))
}

/** The credentials that `text` alone gives away. It takes time in proportion to the text's length. */
export function findCredentials(text: string): Finding[] {
  return [...findKeys(text), ...findPrivateKeys(text), ...findNamed(text), ...findPaired(text), ...findPlaced(text)]
}
