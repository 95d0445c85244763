import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, posix } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../support/cli.ts'
import { npmCommand } from '../support/platform.js'
import { scratch } from '../support/scratch.ts'

const read = path => readFileSync(join(ROOT, path), 'utf8')
const manifest = JSON.parse(read('package.json'))
const LOCALES = ['locale/en.json', 'locale/zh.json']

const listing = execFileSync(...npmCommand(['pack', '--dry-run', '--json']), { cwd: ROOT, encoding: 'utf8' })
const packed = Object.values(JSON.parse(listing))[0].files.map(file => file.path)

/** The files and the packages that the entry and the client's views import, directly or not. */
function imported() {
  const files = new Set([posix.normalize(manifest.exports['.']), 'src/client/main.ts'])
  const packages = new Set()
  for (const file of files) {
    for (const [line, specifier] of read(file).matchAll(
      /(?:^(?:import|export|\})[^'\n]* from |\bimport\()'([^']+)'/gm,
    )) {
      if (specifier.startsWith('.')) files.add(posix.join(posix.dirname(file), specifier))
      else if (!specifier.startsWith('node:') && !line.startsWith('import type')) {
        packages.add(/^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0])
      }
    }
  }
  return { files, packages }
}

/** The local links and pictures of a page, as paths from the package's root. */
function linksIn(page) {
  return [...read(page).matchAll(/\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].map(([, path, anchor]) => ({
    path: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }))
}

/** The README and all that it links to, directly or not. */
function manual() {
  const files = new Set(['README.md'])
  for (const file of files) {
    if (file.endsWith('.md')) for (const { path } of linksIn(file)) files.add(path)
  }
  return [...files]
}

function anchorsIn(page) {
  const headings = read(page).match(/(?<=^#+ ).+/gm)
  const plain = headings.map(heading => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ''))
  return plain.map(heading => heading.replaceAll(' ', '-'))
}

/** Puts the packed files under the `node_modules` of a new folder called `name`, and gives that folder. */
function installIn(name, convert = text => text) {
  const profile = join(scratch(), name)
  const folder = join(profile, 'node_modules', manifest.name)
  for (const path of packed) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), convert(read(path)))
  }
  // Windows lets anyone make a junction, but not a symbolic link.
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction')
  return profile
}

test('the package holds what the entry imports, what DSH reads and what the README links to, and nothing else', () => {
  const named = [manifest.exports['./client'], manifest.dsh.bundle.patch, manifest.icon].map(posix.normalize)
  const needed = new Set([...imported().files, ...named, ...LOCALES, ...manual(), 'package.json'])
  assert.deepEqual(packed.toSorted(), [...needed].sort())
})

test('every link to a heading in the manual finds it', () => {
  for (const page of manual().filter(file => file.endsWith('.md'))) {
    for (const { path, anchor } of linksIn(page)) {
      if (anchor) assert.ok(anchorsIn(path).includes(anchor), `${page} links to ${path}#${anchor}`)
    }
  }
})

test('every package that the source imports is a dependency', () => {
  const { packages } = imported()
  assert.ok(packages.has('zod'))
  assert.deepEqual([...packages.difference(new Set(Object.keys(manifest.dependencies)))], [])
})

test('the lockfile and the install steps name this version', () => {
  const lock = JSON.parse(read('package-lock.json'))
  assert.deepEqual([lock.version, lock.packages[''].version], [manifest.version, manifest.version])
  for (const page of ['README.md', 'docs/README.zh-CN.md']) {
    assert.ok(read(page).includes(`${manifest.name}-${manifest.version}.tgz`), page)
  }
})

test('the plugin page can reach a title and a description in both languages, and an icon within its limits', () => {
  const require = createRequire(join(installIn('profile'), 'package.json'))
  for (const locale of LOCALES) {
    const { meta } = require(`${manifest.name}/${locale}`)
    assert.match(meta.title, /\S/)
    assert.match(meta.description, /\S/)
  }
  assert.match(manifest.icon, /^\.\/[\w-]+\.svg$/)
  const icon = readFileSync(join(dirname(require.resolve(`${manifest.name}/package.json`)), manifest.icon))
  assert.ok(icon.length <= 256 * 1024)
  // The page shows it as an image, which stays blank without the namespace.
  assert.match(icon.toString(), /^<svg xmlns="http:\/\/www\.w3\.org\/2000\/svg"/)
})

test('the entry loads from a folder named as on Windows, with CRLF line ends, and prints nothing of its own', () => {
  const profile = installIn('张 三 (x86) RUNNER~1 #2 100%', text => text.replaceAll('\n', '\r\n'))
  const script = `const { apply } = await import('${manifest.name}'); console.log(typeof apply)`
  const options = { cwd: profile, encoding: 'utf8' }
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', script], options)
  assert.deepEqual({ stdout, stderr }, { stdout: 'function\n', stderr: '' })
})

test('no packed name is one that Windows refuses, or differs from another only by case', () => {
  const refused = /[<>:"\\|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i
  assert.deepEqual(
    packed.filter(path => refused.test(path)),
    [],
  )
  assert.equal(new Set(packed.map(path => path.toLowerCase())).size, packed.length)
})
