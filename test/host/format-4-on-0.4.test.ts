import { behaviourOn } from '../support/newer/behaviour.ts'

// What differs from 0.3 is how listeners are added, so these suites between them use each of ours.
await behaviourOn(4, '0.4', ['fold', 'stubs', 'recall', 'signed-thinking'])
