import { endOf, matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { findNamed } from './named.ts'
import { findKeys, findPrivateKeys } from './shapes.ts'
import { isDistinctive, isPlaceholder } from './values.ts'

/** Places where a credential has no name. Each pattern's one group is the credential. */
const PLACES = [
  /:\/\/[^\s:/@"'`]{0,100}:([^\s/"'`]{1,200})(?=@[\w[])/g,
  /Bearer ((?=[\w.~+/-]{0,100}\d)[\w.~+/-]{12,}=*)/g,
  /curl [^\n|;]{0,300}?(?<= )(?:-u ?|--user[ =])["']?[^\s:]{0,100}:([^\s"']+)/g,
  /(?:mysql\w{0,5} [^\n|;]{0,200}?(?<= )-p|sshpass -p ?|login [^\n|;]{0,200}?(?<= )-p )["']?([^\s"']+)/g,
  /(?:IDENTIFIED BY|ConvertTo-SecureString(?: -String)?) ["']([^\n"']{1,200})/g,
]

/** Each of those holds one of these, and one search for them is quicker than all of the above. */
const PLACE_HINT = /:\/\/[^\s/@]{1,300}@|Bearer |curl |mysql|sshpass|login |IDENTIFIED|ConvertTo/

function findPlaced(text: string): Finding[] {
  if (!PLACE_HINT.test(text)) return []
  return PLACES.flatMap(place => matchesOf(place, text))
    .filter(match => !isPlaceholder(match[1]!))
    .map(match => endOf(match, match[1]!, isDistinctive(match[1]!)))
}

/** The credentials that `text` alone gives away. It takes time in proportion to the text's length. */
export function findCredentials(text: string): Finding[] {
  return [...findKeys(text), ...findPrivateKeys(text), ...findNamed(text), ...findPlaced(text)]
}
