/**
 * Compares a type of ours with the host's, member by member, and gives the path of each that does not fit.
 * `extends` alone would pass a misspelt optional member, a wrong parameter of a method, and anything that is `any`.
 */
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { ZodType } from 'zod'
import type { Block, HostMessage, Session, SessionEvent } from '../../src/host/dsh.ts'

/** Which way a value travels. The arguments of a function travel against the function. */
type Flow = 'to us' | 'to the host'
type Against<Way extends Flow> = Exclude<Flow, Way>

export type Callable = (...args: never) => unknown
type IsAny<Type> = 0 extends 1 & Type ? true : false
type IsOneOf<Type, Union> = Union extends unknown ? ([Type, Union] extends [Union, Type] ? true : never) : never

/** Where the walk stops. Each of ours has a check of its own, and the rest are the same type on both sides. */
type Leaf = Session | SessionEvent | HostMessage | Block | AbortSignal | IncomingMessage | ServerResponse | ZodType

/** The keys, and the value at a key, of any member of a union. */
type KeyOf<Union> = Union extends unknown ? keyof Union & string : never
type ValueAt<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never

/** A branded id is a string with a symbol key of its own. We cannot name its brand, so it counts as a string. */
type Unbranded<Text> = Exclude<keyof Text, keyof string> extends never ? Text : string

/** The outermost level of a type: what sort of value it is, which members it requires, and its `type` tag. */
type Outline<Type> = Type extends string
  ? Unbranded<Type>
  : Type extends Callable
    ? Callable
    : Type extends readonly unknown[]
      ? readonly unknown[]
      : Type extends PromiseLike<unknown>
        ? PromiseLike<unknown>
        : Type extends AsyncIterable<unknown>
          ? AsyncIterable<unknown>
          : Type extends Iterable<unknown>
            ? Iterable<unknown>
            : { [Key in keyof Type]: Key extends 'type' ? Type[Key] : unknown }

type Wrapper<Item> = PromiseLike<Item> | AsyncIterable<Item> | (Iterable<Item> & object)
type ItemOf<Type> = Type extends PromiseLike<infer Item> | AsyncIterable<infer Item> | Iterable<infer Item>
  ? Item
  : never

type Receiver<Host, Ours, Way> = Way extends 'to us' ? Ours : Host
type Giver<Host, Ours, Way> = Way extends 'to us' ? Host : Ours

type Unassignable<Host, Ours, Way, Path extends string> = [Giver<Host, Ours, Way>] extends [Receiver<Host, Ours, Way>]
  ? never
  : `${Path} does not fit`

type InMembers<Host, Ours, Way extends Flow, Path extends string> = {
  [Key in KeyOf<Ours>]: Key extends KeyOf<Host>
    ? Misfits<ValueAt<Host, Key>, ValueAt<Ours, Key>, `${Path}.${Key}`, Way>
    : `${Path}.${Key} is not in the host`
}[KeyOf<Ours>]

/** Each argument that we name, and whether the caller gives as many as the function requires. */
type InArguments<Host extends unknown[], Ours extends unknown[], Way extends Flow, Path extends string> =
  | { [At in keyof Ours & `${number}`]: Misfits<ArgumentAt<Host, At>, Ours[At], `${Path}(${At})`, Way> }[keyof Ours &
      `${number}`]
  | (Way extends 'to the host' ? TooFew<Host, Ours, Path> : never)
type ArgumentAt<List, At> = List extends unknown ? (At extends keyof List ? List[At] : undefined) : never
type TooFew<Host extends unknown[], Ours extends unknown[], Path extends string> = Ours['length'] extends Host['length']
  ? never
  : `${Path} has the wrong number of arguments`

type InFunction<Host, Ours, Way extends Flow, Path extends string> = [Host, Ours] extends [
  (...args: infer HostArguments) => infer HostResult,
  (...args: infer OurArguments) => infer OurResult,
]
  ? InArguments<HostArguments, OurArguments, Against<Way>, Path> | Misfits<HostResult, OurResult, `${Path}()`, Way>
  : `${Path} does not fit`

type Inside<Host, Ours, Way extends Flow, Path extends string> = [Ours] extends [never]
  ? never
  : [Ours] extends [Callable]
    ? InFunction<Host, Ours, Way, Path>
    : [Ours] extends [Wrapper<unknown>]
      ? Misfits<ItemOf<Host>, ItemOf<Ours>, `${Path}[]`, Way>
      : InMembers<Host, Ours, Way, Path>

type Objects<Type> = Extract<Exclude<Type, string>, object>

/** The misfits of `Ours` itself and of all that it holds, even if it is a leaf. */
export type MisfitsWithin<Host, Ours, Path extends string, Way extends Flow = 'to us'> =
  | Unassignable<Outline<Host>, Outline<Ours>, Way, Path>
  | Inside<Objects<Host>, Objects<Ours>, Way, Path>

/** A session or an event that we pass is one that the host gave us, so it is compared as it was on its way to us. */
type LeafFlow<Ours, Way> = [Ours] extends [Session | SessionEvent] ? 'to us' : Way

/** Our `append` spans all log formats, so no one host's is assignable to it. The session's own check walks it. */
type WithoutAppend<Ours> = Ours extends Session ? Omit<Ours, 'append'> : Ours

/** A union of sentences such as `'usage.inputTokens does not fit'`, or `never` if all of `Ours` fits. */
export type Misfits<Host, Ours, Path extends string, Way extends Flow = 'to us'> = true extends
  | IsAny<Host>
  | IsAny<Ours>
  ? `${Path} is any`
  : unknown extends Receiver<Host, Ours, Way>
    ? never
    : true extends IsOneOf<NonNullable<Ours>, Leaf>
      ? Unassignable<Host, WithoutAppend<Ours>, LeafFlow<Ours, Way>, Path>
      : MisfitsWithin<Host, Ours, Path, Way>
