// Parameters are checked against nextflow_schema.json here, since a plugin would need a network.

def parameterGroups() {
    new groovy.json.JsonSlurper().parseText(file("${moduleDir}/../nextflow_schema.json").text)['$defs'].values()
}

def help() {
    def sections = parameterGroups().collect { group ->
        ([group.title] + group['properties'].collect { name, rule -> "  --${name.padRight(20)}${rule.description}" }).join('\n')
    }
    (['nextflow run . --input SHEET --reference FILE --outdir FOLDER'] + sections).join('\n\n')
}

def checkParameters() {
    def rules = parameterGroups().collectEntries { group -> group['properties'] }
    workflow.commandLine.findAll('(?<= --)[\\w-]+(?=[ =]|$)').each { name ->
        if (!rules.containsKey(name)) {
            error("There is no parameter --${name}. See --help; words are joined by underscores.")
        }
    }
    params.each { name, value ->
        if (!rules.containsKey(name)) {
            // An institute's configuration may set parameters that are meant for other pipelines.
            log.warn("mutsift has no parameter ${name}, and ignores it.")
        }
        else if (value != null) {
            checkValue(name, value.toString(), rules[name])
        }
    }
    if (!params.input) {
        error('Give --input, a sample sheet with a path in each row. See --help.')
    }
    if (params.reference ? params.genome || params.annotation || params.transcripts : !(params.genome && params.annotation)) {
        error('Give either --reference, or --genome and --annotation.')
    }
    if (params.effects && params.effect_table) {
        error('Give either --effects or --effect_table.')
    }
    if (params.adjust && !params.compare) {
        error('--adjust needs --compare, the column that makes the groups.')
    }
    listed(params.panel).each { panel -> checkValue('panel', panel, [format: 'file-path']) }
}

def checkValue(name, text, rule) {
    def refuse = { wanted -> error("--${name} must be ${wanted}, not '${text}'.") }
    if (rule.type == 'boolean' ? !(text in ['true', 'false']) : text in ['true', 'false', '']) {
        error("--${name} ${rule.type == 'boolean' ? 'takes no value' : 'needs a value'}.")
    }
    if (rule['enum'] && !(text in rule['enum'])) {
        refuse.call(rule['enum'].join(' or '))
    }
    if (rule.pattern && !(text =~ rule.pattern)) {
        refuse.call(rule.errorMessage)
    }
    if (rule.format == 'file-path' && !file(text, glob: false).isFile()) {
        refuse.call('a file that exists')
    }
    if (rule.type in ['integer', 'number']) {
        if (!(rule.type == 'integer' ? text.isBigInteger() : text.isBigDecimal())) {
            refuse.call(rule.type == 'integer' ? 'a whole number' : 'a number')
        }
        if (rule.minimum != null && text.toBigDecimal() < rule.minimum) {
            refuse.call("at least ${rule.minimum}")
        }
        if (rule.maximum != null && text.toBigDecimal() > rule.maximum) {
            refuse.call("at most ${rule.maximum}")
        }
    }
}

// The strict parser leaves --flag false on a command line as text.
def isSet(value) {
    value.toString().toBoolean()
}

def listed(value) {
    value ? value.toString().tokenize(',').collect { item -> item.trim() } : []
}

// Some parameters take a file or a word. A word reaches its task through conf/modules.config.
def fileOrNone(value) {
    def path = value ? file(value.toString(), glob: false) : null
    path?.isFile() ? stageable(path) : []
}

// Nextflow writes paths into its own scripts with these signs unescaped, so the shell could
// turn one into the path of another file.
def stageable(path) {
    def real = path.scheme == 'file' ? path.toRealPath() : path
    def sign = "${path.name}${real}".find('[*?\\[{\\t\\n]|[$](?![(])')
    if (sign) {
        error("Nextflow cannot stage ${real}, because of the '${sign}' in its path. Rename it.")
    }
    path
}
