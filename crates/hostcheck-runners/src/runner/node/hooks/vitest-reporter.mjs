export default process[Symbol.for('hostcheck.vitest')];
