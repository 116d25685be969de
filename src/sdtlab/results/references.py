"""The works that results cite, in the order of a reference list."""

BARTLETT = (
    "Bartlett, M. S. (1938). Further aspects of the theory of multiple regression. Mathematical Proceedings "
    "of the Cambridge Philosophical Society, 34, 33-40."
)
BREWER = (
    "Brewer, N., & Wells, G. L. (2006). The confidence-accuracy relationship in eyewitness identification: "
    "Effects of lineup instructions, foil similarity, and target-absent base rates. Journal of Experimental "
    "Psychology: Applied, 12, 11-30."
)
COHEN = (
    "Cohen, A. L., Starns, J. J., Rotello, C. M., & Cataldo, A. M. (2020). Estimating the proportion of "
    "guilty suspects and posterior probability of guilt in lineups using signal-detection models. Cognitive "
    "Research: Principles and Implications, 5, 21."
)
DELONG = (
    "DeLong, E. R., DeLong, D. M., & Clarke-Pearson, D. L. (1988). Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: A nonparametric approach. Biometrics, 44, "
    "837-845."
)
HESTERBERG = (
    "Hesterberg, T. C. (2015). What teachers should know about the bootstrap: Resampling in the "
    "undergraduate statistics curriculum. The American Statistician, 69, 371-386."
)
NUTS = (
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: Adaptively setting path lengths in "
    "Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593-1623."
)
LAMPINEN = (
    "Lampinen, J. M., Smith, A. M., & Wells, G. L. (2019). Four utilities in eyewitness identification "
    "practice: Dissociations between receiver operating characteristic (ROC) analysis and expected utility "
    "analysis. Law and Human Behavior, 43, 26-44."
)
MACMILLAN = "Macmillan, N. A., & Creelman, C. D. (2005). Detection theory: A user's guide (2nd ed.). Erlbaum."
BRIDGE = (
    "Meng, X.-L., & Wong, W. H. (1996). Simulating ratios of normalizing constants via a simple identity: A "
    "theoretical exploration. Statistica Sinica, 6, 831-860."
)
MICKES = (
    "Mickes, L., Flowe, H. D., & Wixted, J. T. (2012). Receiver operating characteristic analysis of "
    "eyewitness memory: Comparing the diagnostic accuracy of simultaneous versus sequential lineups. "
    "Journal of Experimental Psychology: Applied, 18, 361-376."
)
SELKER = (
    "Selker, R., van den Bergh, D., Criss, A. H., & Wagenmakers, E.-J. (2019). Parsimonious estimation of "
    "signal detection models from confidence ratings. Behavior Research Methods, 51, 1953-1967."
)
SMITH = (
    "Smith, A. M., Yang, Y., & Wells, G. L. (2020). Distinguishing between investigator discriminability "
    "and eyewitness discriminability: A method for creating full receiver operating characteristic curves "
    "of lineup identification performance. Perspectives on Psychological Science, 15, 589-607."
)
TREDOUX = (
    "Tredoux, C. G. (1998). Statistical inference on measures of lineup fairness. Law and Human Behavior, "
    "22, 217-237."
)
LOO = (
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using leave-one-out "
    "cross-validation and WAIC. Statistics and Computing, 27, 1413-1432."
)
RHAT = (
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). Rank-normalization, "
    "folding, and localization: An improved R-hat for assessing convergence of MCMC. Bayesian Analysis, 16, "
    "667-718."
)
WINTER = (
    "Winter, K., Menne, N. M., Bell, R., & Buchner, A. (2022). Experimental validation of a multinomial "
    "processing tree model for analyzing eyewitness identification decisions. Scientific Reports, 12, "
    "15571."
)
WAGENMAKERS = (
    "Wagenmakers, E.-J., Lodewyckx, T., Kuriyal, H., & Grasman, R. (2010). Bayesian hypothesis testing for "
    "psychologists: A tutorial on the Savage-Dickey method. Cognitive Psychology, 60, 158-189."
)
WIXTED_2016 = (
    "Wixted, J. T., Mickes, L., Dunn, J. C., Clark, S. E., & Wells, W. (2016). Estimating the reliability "
    "of eyewitness identifications from police lineups. Proceedings of the National Academy of Sciences, "
    "113, 304-309."
)
WIXTED_2018 = (
    "Wixted, J. T., Vul, E., Mickes, L., & Wilson, B. M. (2018). Models of lineup memory. Cognitive "
    "Psychology, 105, 81-114."
)
MANISCALCO = (
    "Maniscalco, B., & Lau, H. (2012). A signal detection theoretic approach for estimating metacognitive "
    "sensitivity from confidence ratings. Consciousness and Cognition, 21(1), 422–430."
)
YANG = (
    "Yang, Y., Smalarz, L., Moody, S. A., Cabell, J. J., & Copp, C. J. (2019). An expected cost model of "
    "eyewitness identification. Law and Human Behavior, 43, 205-219."
)
