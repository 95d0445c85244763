import { behaviourOn } from '../support/newer/behaviour.ts'

// What differs from 0.2 is how a request ends, so these are the suites in which one fails, waits or is cancelled.
await behaviourOn(4, '0.3', ['stubs', 'waiting', 'hurts', 'signed-thinking'])
