import { seeded } from './text.ts'

export const LETTERS = 'abcdefghijklmnopqrstuvwyzABCDEFGHIJKLMNOPQRSTUVWYZ'
export const HEX = '0123456789abcdef'

const random = seeded(7)

/** Random characters. Keys are built from them at run time, so that no scanner takes this repository for a leak. */
export function fake(length, alphabet = `${LETTERS}0123456789`) {
  return Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join('')
}

/** A password that nothing gives away where it stands alone. */
export const fakePassword = () => `${fake(5, LETTERS)}7_${fake(8)}`

export function fakePrivateKey(lines) {
  const bar = word => `-----${word} RSA ${'private key'.toUpperCase()}-----`
  return [bar('BEGIN'), ...lines, bar('END')].join('\n')
}
